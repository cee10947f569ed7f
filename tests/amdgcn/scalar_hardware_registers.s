s_getreg_b32 s10, hwreg(HW_REG_MODE, 0, 10)
s_getreg_b32 s11, hwreg(HW_REG_MODE, 4, 2)
// run: mode=0x3f0 -> s10=0x3f0 s11=3
// run: mode=0x1c6 -> s10=0x1c6 s11=0

s_setreg_b32 hwreg(HW_REG_MODE, 2, 2), s11
s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0
s_getreg_b32 s10, hwreg(HW_REG_MODE, 0, 10)
// run: s11=-1 -> s10=0x3cc

gfx1100: s_round_mode 6
gfx1100: s_denorm_mode 12
gfx1100: s_getreg_b32 s10, hwreg(HW_REG_MODE, 0, 10)
// run: mode=0x3f0 -> s10=0x3c6

// Time does not run backwards.
gfx9: s_memrealtime s[10:11]
gfx9: s_memrealtime s[12:13]
gfx1100: s_sendmsg_rtn_b64 s[10:11], sendmsg(MSG_RTN_GET_REALTIME)
gfx1100: s_sendmsg_rtn_b64 s[12:13], sendmsg(MSG_RTN_GET_REALTIME)
s_waitcnt 0
s_sub_u32 s12, s12, s10
s_subb_u32 s13, s13, s11
// run: scc=1 -> s13=0 scc=0
