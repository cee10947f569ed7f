v_trunc_f32 v0, v1
v_floor_f32 v2, v1
v_ceil_f32 v3, v1
v_rndne_f32 v4, v1
// run: v1=[-0.5, 2.5, 3.5, 1e30] -> v0=[-0.0, 2.0, 3.0, 1e30] v2=[-1.0, 2.0, 3.0, 1e30] v3=[-0.0, 3.0, 4.0, 1e30] v4=[-0.0, 2.0, 4.0, 1e30]

v_floor_f64 v[0:1], v[2:3]
v_rndne_f64 v[4:5], v[2:3]
// run: v[2:3]=[-1.5, 4503599627370495.5] -> v[0:1]=[-2.0, 4503599627370495.0] v[4:5]=[-2.0, 4503599627370496.0]

v_ceil_f16 v0.l, v1.l
// run: v1=[1.25h, -1.25h] -> v0=[2.0h, -1.0h]

v_fract_f32 v0, v1
// run: v1=[1.25, -1.25, -1e-30, -3.0, inf, -0.25] -> v0=[0.25, 0.75, 0x3f7fffff, 0.0, nan, 0.75]

v_fract_f64 v[0:1], v[2:3]
// run: v[2:3]=[-1e-300, 7.5] -> v[0:1]=[0x3fefffffffffffff, 0.5]

v_frexp_mant_f32 v0, v1
v_frexp_exp_i32_f32 v2, v1
// run: v1=[-12.0, 0.0, inf, 0x1, nan] -> v0=[-0.75, 0.0, inf, 0.5, nan] v2=[4, 0, 0, -148, 0]

v_frexp_mant_f64 v[0:1], v[2:3]
v_frexp_exp_i32_f64 v4, v[2:3]
// run: v[2:3]=[1.0, 0x3, -inf] -> v[0:1]=[0.5, 0.75, -inf] v4=[1, -1072, 0]

v_frexp_mant_f16 v0.l, v1.l
v_frexp_exp_i16_f16 v2.l, v1.l
// run: v1=0.1875h -> v0=0.75h v2=-2|_

v_ldexp_f32 v0, v1, v2
// run: v1=[1.5, 1.5, 1.0, 1.0, 0x1, -1.0] v2=[3, -149, 128, 0x80000000, 276, -150] -> v0=[12.0, 0x2, inf, 0.0, 0x7f000000, -0.0]

v_ldexp_f64 v[0:1], v[2:3], v4
// run: v[2:3]=[0x1, 1.5, 0x7fefffffffffffff, 1.0] v4=[2097, -1074, -2098, 0x7fffffff] -> v[0:1]=[0x7fe0000000000000, 0x2, 0x1, inf]
// Rounding on the way would make a tie of this.
// run: v[2:3]=0x3ff0000000000001 v4=-1075 -> v[0:1]=0x1

v_ldexp_f16 v0.l, v1.l, v2.l
// run: v1=1.5h v2=[2|7, -24|0, 16|0] -> v0=[6.0h, 2|_, 0x7c00|_]
