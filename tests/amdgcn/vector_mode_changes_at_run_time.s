v_add_f32 v0, v1, v2
s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1
v_add_f32 v3, v1, v2
s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s4
v_add_f32 v4, v1, v2
// run: v1=-1.0 v2=-1e-20 s4=2 -> v0=-1.0 v3=-1.0 v4=0xbf800001
// run: v1=1.0 v2=1e-20 s4=3 -> v0=1.0 v3=0x3f800001 v4=1.0

v_add_f32 v0, v1, v1
gfx9: s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3
gfx1100: s_denorm_mode 15
v_add_f32 v2, v1, v1
// run: mode=0x3c0 v1=0x1 -> v0=0 v2=0x2

gfx1100: s_round_mode 4
gfx1100: v_add_f64 v[0:1], v[2:3], 1.0
// run: v[2:3]=1e-30 -> v[0:1]=0x3ff0000000000001
