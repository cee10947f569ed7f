v_add_f32 v0, v1, v2
v_sub_f32 v3, v1, v2
v_subrev_f32 v4, v1, v2
v_mul_f32 v5, v1, v2
// run: v1=1.5 v2=-4.0 -> v0=-2.5 v3=5.5 v4=-5.5 v5=-6.0
// run: v1=0x1 v2=0x2 -> v0=0x3 v3=0x80000001 v5=0.0

// A NaN keeps its payload and becomes quiet. An invalid operation gives the negative one.
v_add_f32 v0, v1, v2
// run: v1=[0x7f800123, 1.0, inf] v2=[1.0, 0xffc00456, -inf] -> v0=[0x7fc00123, 0xffc00456, 0xffc00000]

v_mul_f16 v0.l, v1.l, v2.l
// run: v1=[0x7c12, 0x7c00, 1.5h, 0x400] v2=[1.0h, 0, 3.0h, 0.5h] -> v0=[0x7e12|_, 0xfe00|_, 4.5h, 0x200|_]

v_add_f64 v[0:1], v[2:3], -v[4:5]
v_mul_f64 v[6:7], |v[2:3]|, 0.5
// run: v[2:3]=[-3.0, inf] v[4:5]=[0.25, inf] -> v[0:1]=[-3.25, 0xfff8000000000000] v[6:7]=[1.5, inf]

// (1 + 2^-12)^2 - 1 has a term 2^-24, which only a fused product keeps.
v_fma_f32 v0, v1, v1, v2
v_fmac_f32 v2, v1, v1
// run: v1=0x3f800800 v2=-1.0 -> v0=0x3a000400 v2=0x3a000400

gfx90a: v_mad_f32 v0, v1, v1, v2
gfx90a: v_mac_f32 v2, v1, v1
// run: v1=[0x3f800800, 0.0] v2=[-1.0, 0x1] -> v0=[0x3a000000, 0.0] v2=[0x3a000000, 0.0]

gfx90a: v_madak_f32 v0, v1, v2, 0x41200000
gfx90a: v_madmk_f32 v3, v1, 0x41200000, v2
gfx942: v_fmaak_f32 v0, v1, v2, 0x41200000
gfx942: v_fmamk_f32 v3, v1, 0x41200000, v2
gfx1100: v_fmaak_f32 v0, v1, v2, 0x41200000
gfx1100: v_fmamk_f32 v3, v1, 0x41200000, v2
// run: v1=2.0 v2=3.0 -> v0=16.0 v3=23.0

v_fma_f64 v[0:1], v[2:3], v[2:3], -1.0
// run: v[2:3]=0x3ff0000000000001 -> v[0:1]=0x3cc0000000000000
// run: v[2:3]=0x3ff0000002000000 -> v[0:1]=0x3e50000001000000

gfx9: v_fmac_f64 v[0:1], v[2:3], v[4:5]
// run: v[0:1]=1.0 v[2:3]=2.0 v[4:5]=3.0 -> v[0:1]=7.0

v_fma_f16 v0.l, v1.l, v1.l, v2.l
// run: v1=0x3c10 v2=-1.0h -> v0=0x2808|_

gfx9: v_mad_f16 v0, v1, v1, v2
// run: v1=0x3c10 v2=-1.0h -> v0=0x2800|_

v_mul_legacy_f32 v0, v1, v2
// run: v1=[0.0, nan, 2.0] v2=[inf, -0.0, 3.0] -> v0=[0.0, 0.0, 6.0]

gfx90a: v_mad_legacy_f32 v0, v1, v2, v3
gfx1100: v_fma_dx9_zero_f32 v0, v1, v2, v3
// run: v1=[0.0, 2.0] v2=[inf, 3.0] v3=1.0 -> v0=[1.0, 7.0]
