v_add_u32 v0, v1, v2
// run: v1=[1, -1, 0x7fffffff] v2=1 -> v0=[2, 0, 0x80000000]
// run: v0=9 v1=1 v2=2 exec=[1, 0] -> v0=[3, 9, 3, 9]

v_sub_u32 v0, v1, v2
v_subrev_u32 v3, v1, v2
// run: v1=5 v2=7 -> v0=-2 v3=2

v_add_u32 v0, v1, v2 clamp
v_sub_u32 v3, v1, v2 clamp
// run: v1=[-2, 5] v2=7 -> v0=[-1, 12] v3=[-9, 0]

gfx9: v_add_i32 v0, v1, v2 clamp
gfx9: v_sub_i32 v3, v1, v2 clamp
gfx1100: v_add_nc_i32 v0, v1, v2 clamp
gfx1100: v_sub_nc_i32 v3, v1, v2 clamp
// run: v1=[0x7ffffffe, 0x80000001, -1] v2=2 -> v0=[0x7fffffff, 0x80000003, 1] v3=[0x7ffffffc, 0x80000000, -3]

v_add3_u32 v0, v1, v2, v3
v_xad_u32 v4, v1, v2, v3
// run: v1=6 v2=-1 v3=10 -> v0=15 v4=3

v_lshl_add_u32 v0, v1, v2, v3
v_add_lshl_u32 v4, v1, v3, v2
// run: v1=3 v2=[4, 33, 31] v3=1 -> v0=[49, 7, 0x80000001] v4=[64, 8, 0]

gfx942: v_lshl_add_u64 v[0:1], v[2:3], 3, v[4:5]
// run: v[2:3]=0x120000001 v[4:5]=0xfffffffc -> v[0:1]=0xa00000004

gfx9: v_add_u16 v0, v1, v2
gfx9: v_sub_u16 v3, v1, v2 clamp
gfx9: v_add_i16 v4, v1, v2 clamp
gfx1100: v_add_nc_u16 v0.l, v1.l, v2.l
gfx1100: v_sub_nc_u16 v3.l, v1.l, v2.l clamp
gfx1100: v_add_nc_i16 v4.l, v1.l, v2.l clamp
// run: v1=0x7000|5 v2=0x7001|6 -> v0=0xe001|_ v3=0|_ v4=0x7fff|_
