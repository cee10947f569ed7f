v_dot4_u32_u8 v0, v1, v2, v3
gfx9: v_dot4_i32_i8 v4, v1, v2, v3
gfx1100: v_dot4_i32_iu8 v4, v1, v2, v3 neg_lo:[1,1,0]
// run: v1=0xff010203 v2=0x020304fe v3=10 -> v0=1293 v4=13

gfx1100: v_dot4_i32_iu8 v0, v1, v2, v3 neg_lo:[1,0,0]
// run: v1=0xff010203 v2=0x020304fe v3=10 -> v0=781

v_dot8_u32_u4 v0, v1, v2, v3 clamp
gfx9: v_dot8_i32_i4 v4, v1, v2, v3
gfx1100: v_dot8_i32_iu4 v4, v1, v2, v3 neg_lo:[1,1,0]
// run: v1=0xf0000012 v2=0x20000034 v3=[1, -2] -> v0=[42, -1] v4=[10, 7]

gfx9: v_dot2_i32_i16 v0, v1, v2, v3
gfx9: v_dot2_u32_u16 v4, v1, v2, v3
gfx9: v_dot2c_i32_i16 v3, v1, v2
// run: v1=-1|3 v2=2|4 v3=100 -> v0=110 v4=131182 v3=110

v_dot2_f32_f16 v0, v1, v2, v3
gfx9: v_dot2c_f32_f16 v3, v1, v2
gfx1100: v_dot2acc_f32_f16 v3, v1, v2
// run: v1=1.5h|2.0h v2=2.0h|-4.0h v3=0.25 -> v0=-4.75 v3=-4.75

gfx1100: v_dot2_f16_f16 v0.l, v1, v2, v3.l
gfx1100: v_dot2_f32_bf16 v4, v5, v5, 1.0
gfx1100: v_dot2_bf16_bf16 v6.l, v5, v5, v5.l
// run: v1=1.5h|2.0h v2=2.0h|-4.0h v3=0.25h v5=0x4000|0x4040 -> v0=-4.75h v4=14.0 v6=0x4170|_

v_sad_u8 v0, v1, v2, v3
v_sad_hi_u8 v4, v1, v2, v3
v_msad_u8 v5, v1, v2, v3
v_sad_u16 v6, v1, v2, v3
v_sad_u32 v7, v1, v2, v3
// run: v1=0x01ff0510 v2=0x0300040f v3=1 -> v0=260 v4=0x1030001 v5=5 v6=515 v7=0x100ff00

v_qsad_pk_u16_u8 v[0:1], v[2:3], v4, v[6:7]
v_mqsad_pk_u16_u8 v[8:9], v[2:3], v4, v[6:7]
// run: v[2:3]=0x0807060504030201 v4=0x00010101 v[6:7]=0x0400030002000100 -> v[0:1]=0x0413030f020b0107 v[8:9]=0x040c030902060103

v_lerp_u8 v0, v1, v2, v3
// run: v1=0xff000102 v2=0xff010203 v3=0x01010001 -> v0=0xff010103
