v_pk_add_u16 v0, v1, v2
v_pk_sub_i16 v3, v1, v2 clamp
v_pk_mul_lo_u16 v4, v1, v2
v_pk_mad_i16 v5, v1, v2, v2
// run: v1=-1|-32768 v2=2|3 -> v0=1|0x8003 v3=-3|-32768 v4=-2|0x8000 v5=0|0x8003

v_pk_lshlrev_b16 v0, v1, v2
v_pk_lshrrev_b16 v3, v1, v2
v_pk_ashrrev_i16 v4, v1, v2
v_pk_min_i16 v5, v1, v2
v_pk_max_u16 v6, v1, v2
// run: v1=4|17 v2=0xf00f|3 -> v0=0xf0|6 v3=0xf00|1 v4=0xff00|1 v5=0xf00f|3 v6=0xf00f|17

v_pk_add_u16 v0, v1, v2 op_sel:[1,0] op_sel_hi:[0,0]
v_pk_add_u16 v3, v1, 5 op_sel_hi:[1,0]
// run: v1=1|2 v2=10|20 -> v0=12|11 v3=6|7

v_pk_fma_f16 v0, v1, v2, v2 neg_lo:[1,0,0] neg_hi:[0,0,1]
v_pk_mul_f16 v3, v1, 0.5 op_sel_hi:[1,0] clamp
v_pk_max_f16 v4, v1, v2
// run: v1=1.5h|5.0h v2=2.0h|3.0h -> v0=-1.0h|12.0h v3=0.75h|1.0h v4=2.0h|5.0h

v_pk_fmac_f16 v0, v1, v2
// run: v0=1.0h|2.0h v1=3.0h|4.0h v2=5.0h|6.0h -> v0=16.0h|26.0h

gfx9: v_pk_fma_f32 v[0:1], v[2:3], v[4:5], v[2:3] op_sel:[1,0,0] op_sel_hi:[0,1,1] neg_hi:[0,0,1]
gfx9: v_pk_add_f32 v[6:7], v[2:3], 1.0 op_sel_hi:[1,0]
gfx9: v_pk_mul_f32 v[2:3], v[2:3], s[4:5] op_sel:[1,0] op_sel_hi:[0,1]
// run: v[2:3]=2.0|3.0 v[4:5]=5.0|7.0 s[4:5]=10.0|100.0 -> v[0:1]=17.0|11.0 v[6:7]=3.0|4.0 v[2:3]=30.0|200.0

gfx9: v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]
gfx9: v_pk_mov_b32 v[6:7], v[2:3], v[2:3] op_sel:[0,1]
gfx9: v_pk_mov_b32 v[8:9], -1, -1
// run: v[2:3]=1|2 v[4:5]=3|4 -> v[0:1]=2|3 v[6:7]=1|2 v[8:9]=-1

v_fma_mix_f32 v0, v1, -v2, |v1| op_sel:[1,0,0] op_sel_hi:[1,0,1]
v_fma_mixlo_f16 v3, v2, v2, v1 op_sel_hi:[0,0,1]
v_fma_mixhi_f16 v4, v2, v2, v2 clamp
// run: v1=-1.0h|2.0h v2=3.0 v3=-1 v4=-1 -> v0=-5.0 v3=8.0h|-1 v4=-1|1.0h

// Both halves of a dual instruction read first.
gfx1100: v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0
gfx1100: v_dual_fmac_f32 v2, v3, v4 :: v_dual_add_nc_u32 v3, 1, v2
gfx1100: v_dual_cndmask_b32 v6, v0, v1 :: v_dual_lshlrev_b32 v7, 4, v6
// run: v0=1 v1=2 v2=1.0 v3=2.0 v4=3.0 v6=5 vcc=[0, 1] -> v0=2 v1=1 v2=7.0 v3=0x3f800001 v6=[2, 1] v7=80
