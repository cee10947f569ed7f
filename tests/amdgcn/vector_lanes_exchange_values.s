v_readlane_b32 s4, v1, s5
v_readfirstlane_b32 s6, v1
// run: v1=[10..74] s5=3 exec=0x30 -> s4=13 s6=14
// run: v1=[10..74] s5=65 exec=0 -> s4=11 s6=10
// run gfx9: v1=[10..74] s5=40 exec=0x100000000 -> s4=50 s6=42

v_writelane_b32 v0, s4, 2
// run: v0=7 s4=9 exec=0x1 -> v0=[7, 7, 9, 7]

v_mbcnt_lo_u32_b32 v0, -1, 0
v_mbcnt_hi_u32_b32 v0, -1, v0
v_mbcnt_lo_u32_b32 v1, s4, 10
v_mbcnt_hi_u32_b32 v2, s4, 0
// run gfx9: s4=0x5 -> v0=[0..64] v1=[10, 11, 11, 12 * 61] v2=[0 * 33, 1, 1, 2 * 29]
// run gfx1100: s4=0x5 -> v0=[0..32] v1=[10, 11, 11, 12 * 29] v2=0

v_mov_b32 v0, v1 quad_perm:[3,0,0,2]
v_mov_b32 v2, v1 row_mirror
v_mov_b32 v3, v1 row_half_mirror
v_mov_b32 v4, v1 row_ror:3
// run: v1=[0..64] -> v0=[3, 0, 0, 2, 7, 4] v2=[15, 14, _ * 14, 31] v3=[7, 6, _ * 6, 15] v4=[13..16, 0..13, 29]

// A lane with nothing to read is left alone, unless it is to read zero.
v_add_f32 v0, v1, v2 row_shr:1
v_add_f32 v3, v1, v2 row_shr:1 bound_ctrl:1
// run: v0=9.0 v3=9.0 v1=[1.0, 2.0, 3.0, 4.0] v2=10.0 exec=0x3001b -> v0=[9.0, 11.0, 9.0, 9.0, 14.0, 9.0 * 12, 11.0] v3=[10.0, 11.0, 9.0, 10.0, 14.0, 9.0 * 11, 10.0]

v_mov_b32 v1, v1 row_shl:2 row_mask:0x2 bank_mask:0x9
// run: v1=[0..64] -> v1=[0..16, 18..22, 20..28, 30, 31, 30, 31]

gfx9: v_mov_b32 v0, v1 wave_shl:1 bound_ctrl:1
gfx9: v_mov_b32 v2, v1 wave_shr:1
gfx9: v_mov_b32 v3, v1 wave_rol:1
gfx9: v_mov_b32 v4, v1 wave_ror:1
// run: v1=[0..64] v0=99 v2=99 -> v0=[1..64, 0] v2=[99, 0..63] v3=[1..64, 0] v4=[63, 0..63]

gfx9: v_mov_b32 v0, v1 row_bcast:15 row_mask:0xa
gfx9: v_mov_b32 v2, v1 row_bcast:31 row_mask:0xc
gfx9: v_mov_b32 v3, v1 row_newbcast:5
// run: v1=[0..64] v0=0 v2=0 -> v0=[0 * 16, 15 * 16, 0 * 16, 47 * 16] v2=[0 * 32, 31 * 32] v3=[5 * 16, 21 * 16, 37]

gfx9: v_ceil_f64 v[0:1], v[2:3] row_newbcast:1
// run: v[2:3]=[0.5, 1.5] -> v[0:1]=2.0

gfx1100: v_mov_b32 v0, v1 row_share:5
gfx1100: v_mov_b32 v2, v1 row_xmask:9
gfx1100: v_cmp_eq_u32 vcc_lo, v1, v1 quad_perm:[0,0,2,2] bank_mask:0x1
// run: v1=[0..32] -> v0=[5 * 16, 21 * 16] v2=[9, 8, 11, _ * 13, 25] vcc=0x50005

gfx1100: v_mov_b32 v0, v1 dpp8:[7,0,1,1,1,1,1,1]
gfx1100: v_mov_b32 v2, v1 dpp8:[7,0,1,1,1,1,1,1] fi:1
gfx1100: v_mov_b32 v3, v1 row_shl:7 fi:1
// run: v1=[10..42] v0=9 exec=0x303 -> v0=[0, 10, 9 * 6, 0, 18] v2=[17, 10, _ * 6, 25, 18] v3=[17, 18]

gfx1100: v_permlane16_b32 v0, v1, s4, s5
gfx1100: v_permlanex16_b32 v2, v1, s4, s5
gfx1100: v_permlanex16_b32 v3, v1, s4, s5 op_sel:[1,0]
gfx1100: v_permlanex16_b32 v4, v1, s4, s5 op_sel:[0,1]
// run: v1=[0..32] s4=0x3f s5=0x2 -> v0=[15, 3, 0 * 6, 2, 0 * 7, 31] v2=[31, 19, 16 * 6, 18, 16 * 7, 15]
// run: v1=[0..32] s4=0x3f s5=0 v2=99 v4=99 exec=0xffff -> v2=[99] v3=[31, 19] v4=[0]
