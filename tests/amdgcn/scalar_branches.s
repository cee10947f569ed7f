// Each branch that is not taken sets a bit.
s_mov_b32 s10, 0
.set bit, 0
.irp condition, scc0, scc1, vccz, vccnz, execz, execnz
s_cbranch_\condition 1f
s_bitset1_b32 s10, bit
1:
.set bit, bit + 1
.endr
// run: scc=0 vcc=0 exec=0 -> s10=0x2a
// run: scc=1 vcc=4 exec=2 -> s10=0x15
// run gfx9: scc=0 vcc=0x100000000 exec=0x100000000 -> s10=0x16

// A wave of 32 lanes has only the low half of VCC.
gfx1100: s_mov_b32 vcc_hi, 1
gfx1100: s_cbranch_vccz 1f
gfx1100: s_mov_b32 s10, 1
gfx1100: 1:
// run: vcc=0 s10=0 -> s10=0

// Lanes leave a loop one by one.
s_mov_$b $mask, $exec
1:
gfx9: v_add_u32 v1, 1, v1
gfx1100: v_add_nc_u32 v1, 1, v1
v_cmp_lt_u32 $vcc, v1, v0
s_and_$b $exec, $exec, $vcc
s_cbranch_execnz 1b
s_mov_$b $exec, $mask
// run: v0=[3, 1, 5, 2] v1=0 -> v1=[3, 1, 5, 2]

// A long branch, forwards and back.
s_branch 3f
2:
s_add_u32 s10, s10, 1
s_getpc_b64 s[12:13]
1:
s_add_u32 s12, s12, (4f - 1b) & 0xffffffff
s_addc_u32 s13, s13, (4f - 1b) >> 32
s_setpc_b64 s[12:13]
3:
s_getpc_b64 s[12:13]
1:
s_nop 0
s_add_u32 s12, s12, (2b - 1b) & 0xffffffff
s_addc_u32 s13, s13, -1
s_setpc_b64 s[12:13]
4:
// run: s10=1 -> s10=2

s_nop 0
s_sleep 1
s_setprio 2
s_barrier
s_trap 3
s_mov_b32 s10, 2
// run: s10=1 -> s10=2
