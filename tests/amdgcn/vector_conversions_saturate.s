v_cvt_i32_f32 v0, v1
v_cvt_u32_f32 v2, v1
// run: v1=[-1.9, 3e9, 5e9, nan, -inf] -> v0=[-1, 0x7fffffff, 0x7fffffff, 0, 0x80000000] v2=[0, 3000000000, -1, 0, 0]

v_cvt_i32_f64 v0, v[2:3]
v_cvt_u32_f64 v1, v[2:3]
// run: v[2:3]=[-2.5, 4294967294.9, nan] -> v0=[-2, 0x7fffffff, 0] v1=[0, -2, 0]

v_cvt_i16_f16 v0.l, v1.l
v_cvt_u16_f16 v2.l, v1.l
// run: v1=[-2.5h, 40000.0h] -> v0=[-2|_, 0x7fff|_] v2=[0|_, 40000|_]

v_cvt_flr_i32_f32 v0, v1
v_cvt_rpi_i32_f32 v2, v1
// run: v1=[-1.5, 2.5, 0.49999997] -> v0=[-2, 2, 0] v2=[-1, 3, 0]

v_cvt_f32_i32 v0, v1
v_cvt_f32_u32 v2, v1
v_cvt_f64_i32 v[4:5], v1
v_cvt_f64_u32 v[6:7], v1
// run: v1=[-1, 0x1000001] -> v0=[-1.0, 16777216.0] v2=[4294967296.0, 16777216.0] v[4:5]=[-1.0, 16777217.0] v[6:7]=[4294967295.0, 16777217.0]

v_cvt_f16_i16 v0.l, v1.l
v_cvt_f16_u16 v2.l, v1.l
// run: v1=[-1|5, 2049|5] -> v0=[-1.0h, 2048.0h] v2=[0x7c00|_, 2048.0h]

v_cvt_f32_ubyte0 v0, v1
v_cvt_f32_ubyte1 v2, v1
v_cvt_f32_ubyte2 v3, v1
v_cvt_f32_ubyte3 v4, v1
v_cvt_off_f32_i4 v5, v1
// run: v1=0xff80020c -> v0=12.0 v2=2.0 v3=128.0 v4=255.0 v5=-0.25

v_cvt_f32_f64 v0, v[2:3]
// run: v[2:3]=[0.1, 1e39, 1e-45, 0xfff4000020000000] -> v0=[0.1, inf, 0x1, 0xffe00001]

v_cvt_f64_f32 v[0:1], v2
// run: v2=[-1.5, 0x1] -> v[0:1]=[-1.5, 0x36a0000000000000]

v_cvt_f16_f32 v0.l, v1
v_cvt_f32_f16 v2, v3.l
// run: v1=[65520.0, 1.00048828125, 0xffc02000] v3=[1, -2.0h|7, 0x7e01] -> v0=[0x7c00|_, 1.0h, 0xfe01|_] v2=[0x33800000, -2.0, 0x7fc02000]

v_cvt_pkrtz_f16_f32 v0, v1, v2
// run: v1=1e9 v2=-1.0009 -> v0=0x7bff|-1.0h

v_cvt_pk_i16_i32 v0, v1, v2
v_cvt_pk_u16_u32 v3, v1, v2
// run: v1=40000 v2=-5 -> v0=0x7fff|-5 v3=40000|0xffff

v_cvt_pknorm_i16_f32 v0, v1, v2
v_cvt_pknorm_u16_f32 v3, v1, v2
// run: v1=[-2.0, 0.25] v2=[1.0, nan] -> v0=[-32767|32767, 8192|0] v3=[0|0xffff, 16384|0]

v_cvt_norm_i16_f16 v0.l, v1.l
// run: v1=-0.25h -> v0=-8192|_

// The manuals leave its rounding open. Those who have measured it report ties to even.
v_cvt_pk_u8_f32 v0, v1, v2, v3
// run: v1=[7.0, 300.0, -1.0, 1.5] v2=[0, 1, 7, 2] v3=0x11223344 -> v0=[0x11223307, 0x1122ff44, 0x00223344, 0x11023344]

gfx1100: v_cvt_pk_i16_f32 v0, v1, v2
gfx1100: v_cvt_i32_i16 v3, v4.h
gfx1100: v_cvt_u32_u16 v5, v4.l
// run: v1=-7.0 v2=1e6 v4=-1|-2 -> v0=-7|0x7fff v3=-2 v5=0xffff
