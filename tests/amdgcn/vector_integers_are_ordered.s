v_min_i32 v0, v1, v2
v_max_i32 v3, v1, v2
v_min_u32 v4, v1, v2
v_max_u32 v5, v1, v2
// run: v1=[-1, 3] v2=2 -> v0=[-1, 2] v3=[2, 3] v4=[2, 2] v5=[-1, 3]

v_min3_i32 v0, v1, v2, v3
v_max3_u32 v4, v1, v2, v3
v_med3_i32 v5, v1, v2, v3
v_med3_u32 v6, v1, v2, v3
// run: v1=[-1, 5, 9, 5] v2=[5, 9, -1, 5] v3=[9, -1, 5, 1] -> v0=[-1, -1, -1, 1] v4=[-1, -1, -1, 5] v5=5 v6=[9, 9, 9, 5]

v_min_i16 v0.l, v1.l, v2.l
v_max_u16 v4.l, v1.l, v2.l
v_med3_i16 v5.l, v1.l, v2.l, v3.l
// run: v1=-1|0 v2=5|-1 v3=2|9 -> v0=-1|_ v4=-1|_ v5=2|_

gfx1100: v_minmax_i32 v0, v1, v2, v3
gfx1100: v_maxmin_u32 v4, v1, v2, v3
// run: v1=-5 v2=7 v3=[-9, 3] -> v0=[-5, 3] v4=[-9, 3]

v_sat_pk_u8_i16 v0.l, v1
// run: v1=[-1|300, 7|255] -> v0=[0xff00|_, 0xff07|_]
