v_add_f32 v0, v1, v2
// run: mode=0x3f1 v1=[1.0, -1.0] v2=1e-20 -> v0=[0x3f800001, 0xbf7fffff]
// run: mode=0x3f2 v1=[1.0, -1.0, -1e-20] v2=1e-20 -> v0=[1.0, -1.0, -0.0]
// run: mode=0x3f3 v1=[1.0, -1.0] v2=1e-20 -> v0=[1.0, 0xbf7fffff]
// run: mode=0x3fc v1=-1.0 v2=1e-20 -> v0=-1.0
// Subnormal inputs, and then subnormal results.
// run: mode=0x3c0 v1=[0x800000, 0x800001] v2=[0x1, 0x80800000] -> v0=[0x800000, 0]
// run: mode=0x3d0 v1=[0x800000, 0x800001] v2=[0x1, 0x80800000] -> v0=[0x800001, 0]
// run: mode=0x3e0 v1=[0x800000, 0x800001] v2=[0x1, 0x80800000] -> v0=[0x800000, 1]

v_add_f64 v[0:1], v[2:3], v[4:5]
v_add_f16 v6.l, v7.l, v8.l
// run: mode=0x3f4 v[2:3]=1.0 v[4:5]=0x1 v7=1.0h v8=1 -> v[0:1]=0x3ff0000000000001 v6=0x3c01|_
// run: mode=0x334 v[2:3]=1.0 v[4:5]=0x1 v7=1.0h v8=1 -> v[0:1]=1.0 v6=1.0h

v_cvt_f32_u32 v0, v1
v_cmp_eq_f32 $vcc, 0, v2
// run: mode=0x3c3 v1=-1 v2=0x1 -> v0=0x4f7fffff vcc=-1
// run: v1=-1 v2=0x1 -> v0=0x4f800000 vcc=0

v_add_f32 v0, v1, v2 clamp
// run: v1=[0.25, 2.0, -2.0, nan] v2=0.25 -> v0=[0.5, 1.0, 0.0, 0.0]
// run: mode=0x2f0 v1=[2.0, nan] v2=0.25 -> v0=[1.0, nan]

// Scaling needs a mode that is not IEEE's and that flushes.
v_add_f32 v0, v1, v1 mul:4
v_add_f32 v2, v1, v1 div:2
// run: mode=0x1c0 v1=[1.5, -0.0] -> v0=[12.0, 0.0] v2=[1.5, 0.0]
// run: mode=0x1f0 v1=1.5 -> v0=3.0
// run: mode=0x3c0 v1=1.5 -> v0=3.0
