// The manuals' pseudocode for the first two does not divide correctly. These values follow the
// limits that the authors of AMD's simulator measured on cards.
v_div_scale_f32 v0, $mask, v2, v2, v1
v_div_scale_f32 v3, $vcc, v1, v2, v1
// run: v1=3.0 v2=7.0 -> v0=7.0 v3=3.0 vcc=0 mask=0
// run: v1=[0.0, 1.0] v2=[1.0, 0.0] -> v0=nan v3=nan
// A huge quotient, and a tiny one.
// run: v1=0x6f800000 v2=1.0 -> v0=0x5f800000 v3=0x6f800000 vcc=-1
// run: v1=0x0f800000 v2=1.0 -> v0=1.0 v3=0x2f800000 vcc=-1
// A subnormal divisor, one with a subnormal reciprocal, and a tiny dividend.
// run: v1=0x20000000 v2=0x400000 -> v0=0x20000000 v3=0x40000000 vcc=0
// run: v1=0x70000000 v2=0x7f000000 -> v0=0x5f000000 v3=0x50000000 vcc=0
// run: v1=1.0 v2=0x7f000000 -> v0=0x5f000000 v3=1.0 vcc=-1
// run: v1=0x800000 v2=0x10000000 -> v0=0x30000000 v3=0x20800000 vcc=0

v_div_scale_f64 v[0:1], $vcc, v[4:5], v[4:5], v[2:3]
// run: v[2:3]=[0x6ff0000000000000, 0x6fe0000000000000] v[4:5]=1.0 -> v[0:1]=[0x47f0000000000000, 1.0] vcc=[1, 0]

v_div_fmas_f32 v0, v1, v2, v3
// run: v1=2.0 v2=3.0 v3=[2.0, 2.0, 1.0] vcc=[0, 1, 1] -> v0=[8.0, 0x61000000, 0x20e00000]
// Half of the least subnormal number and a little more, which two roundings would lose.
// run: v1=0x1 v2=1.0 v3=0x14800000 vcc=-1 -> v0=0x1

v_div_fmas_f64 v[0:1], v[2:3], v[2:3], v[4:5]
// run: v[2:3]=[1.0, 1.0, 0x1] v[4:5]=[3.0, 3.0, 0x04c0000000000000] vcc=[0, 1, 1] -> v[0:1]=[4.0, 0x4810000000000000, 0x1]

// The quotient so far, the divisor and the dividend.
v_div_fixup_f32 v0, v1, v2, v3
// run: v1=2.0 v2=[-3.0, 0.0, inf, -0.0, inf, 1.0] v3=[6.0, 0.0, inf, 1.0, -1.0, 0x7f800001] -> v0=[-2.0, 0xffc00000, 0xffc00000, -inf, -0.0, 0x7fc00001]
// run: v1=nan v2=[1e-30, 1e30] v3=[-1e30, 1e-30] -> v0=[-inf, 0.0]

v_div_fixup_f64 v[0:1], v[2:3], v[4:5], v[6:7]
// run: v[2:3]=-2.0 v[4:5]=[3.0, 0.0, 1e300] v[6:7]=[6.0, 0.0, -1e-300] -> v[0:1]=[2.0, 0xfff8000000000000, -0.0]

v_div_fixup_f16 v0.l, v1.l, v2.l, v3.l
// run: v1=2.0h v2=[-3.0h, 0, 0] v3=[6.0h, 0, 1.0h] -> v0=[-2.0h, 0xfe00|_, 0x7c00|_]
