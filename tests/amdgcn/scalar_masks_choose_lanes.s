s_and_saveexec_$b $mask, $vcc
v_mov_b32 v0, 7
// run: v0=1 exec=0xc vcc=0xa -> mask=0xc exec=8 v0=[1, 1, 1, 7, 1] scc=1
// run: v0=1 exec=0xc vcc=3 -> mask=0xc exec=0 v0=1 scc=0

s_or_saveexec_$b $mask, $vcc
v_mov_b32 v0, 7
// run: v0=1 exec=0xc vcc=0xa -> mask=0xc exec=0xe v0=[1, 7, 7, 7, 1]

s_xor_saveexec_$b $mask, $mask
// run: exec=0xc mask=0xa -> mask=0xc exec=6

s_andn2_saveexec_$b $mask, $vcc
// run: exec=0xc vcc=0xa -> mask=0xc exec=2

s_andn1_saveexec_$b $mask, $vcc
// run: exec=0xc vcc=0xa -> mask=0xc exec=4

s_orn2_saveexec_$b $mask, $vcc
// run: exec=0xc vcc=0xa -> exec=-5

s_orn1_saveexec_$b $mask, $vcc
// run: exec=0xc vcc=0xa -> exec=-3

s_nand_saveexec_$b $mask, $vcc
// run: exec=0xc vcc=0xa -> exec=-9

s_nor_saveexec_$b $mask, $vcc
// run: exec=0xc vcc=0xa -> exec=-15

s_xnor_saveexec_$b $mask, $vcc
// run: exec=0xc vcc=0xa -> exec=-7

s_andn2_wrexec_$b $mask, $vcc
// run: exec=0xc vcc=0xa -> mask=2 exec=2

gfx9: s_mov_b32 exec_hi, 2
gfx9: v_mov_b32 v0, 7
// run: v0=1 exec=1 -> exec=0x200000001 v0=[7, 1 * 32, 7, 1]

// The scalar unit works with no lane active, and a lane keeps its value while it is inactive.
v_mov_b32 v1, 5
s_mov_$b $exec, 0
s_add_u32 s10, s10, 1
v_mov_b32 v1, 6
s_mov_$b $exec, 3
v_mov_b32 v0, v1
// run: s10=1 v0=0 v1=9 exec=1 -> s10=2 v0=[5, 9, 0]
