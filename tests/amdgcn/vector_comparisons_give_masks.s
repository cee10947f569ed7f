v_cmp_lt_i32 $vcc, v1, v2
v_cmp_lt_u32 $mask, v1, v2
// run: v1=[-1, 1, 2, 3] v2=2 -> vcc=[1, 1, 0, 0] mask=[0, 1, 0, 0]
// run: v1=0 v2=1 vcc=-1 exec=0x6 -> vcc=0x6

v_cmp_le_i32 $vcc, v1, v2
v_cmp_ge_u32 $mask, v1, v2
// run: v1=[-1, 1, 2, 3] v2=2 -> vcc=[1, 1, 1, 0] mask=[1, 0, 1, 1]

v_cmp_gt_i64 $vcc, v[2:3], v[4:5]
v_cmp_ne_u64 $mask, v[2:3], v[4:5]
// run: v[2:3]=[-1, 0x100000001, 1] v[4:5]=1 -> vcc=[0, 1, 0] mask=[1, 1, 0]

v_cmp_eq_u16 $vcc, v1.l, v2.l
v_cmp_gt_i16 $mask, v1.l, v2.l
// run: v1=[5|1, -1|0, 6|-1] v2=5|2 -> vcc=[1, 0, 0] mask=[0, 0, 1]

v_cmp_f_u32 $vcc, v1, v1
v_cmp_t_i32 $mask, v1, v1
// run: v1=0 vcc=-1 exec=0x3 -> vcc=0 mask=0x3

v_cmp_lt_f32 $vcc, v1, v2
v_cmp_nlt_f32 $mask, v1, v2
// run: v1=[-1.0, -0.0, 1.0, nan] v2=0.0 -> vcc=[1, 0, 0, 0] mask=[0, 1, 1, 1]

v_cmp_ge_f32 $vcc, v1, v2
v_cmp_ngt_f32 $mask, v1, v2
// run: v1=[-1.0, -0.0, 1.0, nan] v2=0.0 -> vcc=[0, 1, 1, 0] mask=[1, 1, 0, 1]

v_cmp_lg_f64 $vcc, v[2:3], v[4:5]
v_cmp_neq_f64 $mask, v[2:3], v[4:5]
// run: v[2:3]=[-1.0, -0.0, nan] v[4:5]=0.0 -> vcc=[1, 0, 0] mask=[1, 0, 1]

v_cmp_o_f32 $vcc, v1, v2
v_cmp_u_f32 $mask, v1, v2
// run: v1=[inf, nan, 0.0] v2=[0.0, 0.0, nan] -> vcc=[1, 0, 0] mask=[0, 1, 1]

v_cmp_le_f16 $vcc, v1.l, v2.l
v_cmp_nlg_f16 $mask, -|v1.l|, v2.l
// run: v1=[-2.0h, 1.0h, -1.0h, 0x7e00] v2=-1.0h -> vcc=[1, 0, 1, 0] mask=[0, 1, 1, 1]

gfx9: v_cmpx_gt_u32 vcc, v1, v2
gfx1100: v_cmpx_gt_u32 v1, v2
v_mov_b32 v0, 1
// run: v0=0 v1=[3, 1, 3, 3] v2=2 exec=0x7 -> exec=0x5 v0=[1, 0, 1, 0]
// run gfx9: v1=[3, 1] v2=2 exec=0x7 vcc=0 -> vcc=0x5
// run gfx1100: v1=[3, 1] v2=2 exec=0x7 vcc=0x40 -> vcc=0x40

// Each class in turn: both NaNs, and then from -inf to inf.
v_lshlrev_b32 v2, v2, 1
v_cmp_class_f32 $vcc, v1, v2
v_not_b32 v2, v2
v_cmp_class_f32 $mask, v1, v2
// run: v1=[0x7f800001, 0xffc00000, -inf, -1.0, 0x80000001, -0.0, 0.0, 0x7fffff, 0x800000, inf] v2=[0..10] -> vcc=-1 mask=0

v_cmp_class_f64 $vcc, v[2:3], v4
v_cmp_class_f16 $mask, v1.l, v4.l
// run: v[2:3]=[1e-310, 1.0, inf, 0x7ff0000000000001] v1=[1, 0x400, 0x7c00, 0x7e00] v4=0x281 -> vcc=[1, 0, 1, 1] mask=[1, 0, 1, 0]

// A mask that is made a number, and a mask again.
v_cndmask_b32 v0, 0, 1, $vcc
v_cmp_ne_u32 $mask, 1, v0
v_cmp_lt_u32 $vcc, 0, v0
// run: vcc=0x5 exec=0x7 -> mask=0x2 vcc=0x5

v_cndmask_b32 v0, 0, 1, $vcc
v_cmp_lt_u32 $mask, v0, 2
s_mov_$b $exec, -1
v_cmp_eq_u32 $vcc, 1, v0
// run: v0=1 vcc=0x1 exec=0x3 -> mask=0x3 vcc=-3
