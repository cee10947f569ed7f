v_mul_lo_u32 v0, v1, v2
v_mul_hi_u32 v3, v1, v2
v_mul_hi_i32 v4, v1, v2
// run: v1=[-1, 0x10000, -2] v2=[-1, 0x10001, 3] -> v0=[1, 0x10000, -6] v3=[-2, 1, 2] v4=[0, 1, -1]

v_mul_u32_u24 v0, v1, v2
v_mul_i32_i24 v3, v1, v2
v_mul_hi_u32_u24 v4, v1, v2
v_mul_hi_i32_i24 v5, v1, v2
// run: v1=[0x55000003, 0xffffff] v2=[0xaa000004, 0x1000] -> v0=[12, 0xfffff000] v3=[12, -4096] v4=[0, 15] v5=[0, -1]

v_mad_u32_u24 v0, v1, v2, v3
v_mad_i32_i24 v4, v1, v2, v3
// run: v1=0xffffff v2=2 v3=0x10000005 -> v0=0x12000003 v4=0x10000003

v_mad_u32_u24 v0, v1, v2, v3 clamp
v_mad_i32_i24 v4, v1, v2, v3 clamp
// run: v1=[0x800000, 2] v2=[0x1000, 3] v3=[0, -7] -> v0=[-1, -1] v4=[0x80000000, -1]

v_mad_u64_u32 v[0:1], $mask, v2, v3, v[4:5]
// run: v2=-1 v3=-1 v[4:5]=[0, 0x1fffffffe, 0x1ffffffff] -> v[0:1]=[0xfffffffe00000001, -1, 0] mask=[0, 0, 1]

v_mad_i64_i32 v[0:1], $mask, v2, v3, v[4:5]
// run: v2=-3 v3=0x40000000 v[4:5]=[0, 0xc0000001] -> v[0:1]=[-3221225472, 1] mask=[1, 0]

v_mul_lo_u16 v0.l, v1.l, v2.l
v_mad_u16 v3.l, v1.l, v2.l, v2.l
v_mad_i16 v4.l, v1.l, v2.l, v2.l clamp
// run: v1=0x100|7 v2=0x101|7 -> v0=0x100|_ v3=0x201|_ v4=0x7fff|_

v_mad_u32_u16 v0, v1.l, v2.l, v3
v_mad_i32_i16 v4, v1.l, v2.l, v3
// run: v1=-1|7 v2=2|7 v3=0x100000 -> v0=0x11fffe v4=0xffffe
