// gfx9's older instructions clear the other half, and its newer ones keep it, as all of gfx11's do.
v_add_f16 v0.l, v1.l, v1.l
v_fma_f16 v2.l, v1.l, v1.l, v1.l
// run gfx9: v0=-1 v1=2.0h|7 v2=-1 -> v0=4.0h|0 v2=6.0h|-1
// run gfx1100: v0=-1 v1=2.0h|7 v2=-1 -> v0=4.0h|-1 v2=6.0h|-1

gfx9: v_mad_legacy_u16 v0, v1, v1, v1
gfx9: v_mad_u16 v2, v1, v1, v1
gfx9: v_ashrrev_i16 v3, 1, v3
// run: v0=-1 v1=0x101 v2=-1 v3=-2 -> v0=0x302|0 v2=0x302|-1 v3=-1|0

gfx9: v_mad_u16 v0, v1, v1, v1 op_sel:[1,0,1,1]
gfx1100: v_mad_u16 v0.h, v1.h, v1.l, v1.h
// run: v0=9|9 v1=2|5 -> v0=9|15

gfx1100: v_mul_f16 v0.h, v1.h, v1.l
gfx1100: v_mov_b16 v2.l, v1.h
gfx1100: v_cndmask_b16 v3.h, v1.l, v1.h, vcc_lo
gfx1100: v_xor_b16 v4.l, v1.h, v1.l
gfx1100: v_not_b16 v5.h, v1.l
// run: v0=1 v1=2.0h|3.0h v2=1|2 v3=5 v4=-1 v5=0 vcc=[0, 1] -> v0=1|6.0h v2=3.0h|2 v3=[5|2.0h, 5|3.0h] v4=0x200|-1 v5=0|0xbfff

gfx1100: v_swap_b16 v0.l, v0.h
gfx1100: v_swap_b16 v1.h, v2.l
// run: v0=1|2 v1=3|4 v2=5|6 -> v0=2|1 v1=3|5 v2=4|6

v_pack_b32_f16 v0, v1.l, -v2.l
// run: v1=1.0h|7 v2=2.0h|7 -> v0=1.0h|-2.0h

gfx9: v_add_u32_sdwa v0, v1, v2 src0_sel:BYTE_1 src1_sel:WORD_1
gfx9: v_add_u32_sdwa v3, sext(v1), sext(v2) src0_sel:BYTE_1 src1_sel:WORD_0
// run: v1=0x1122f044 v2=-2|0x8000 -> v0=0x80f0 v3=-18

gfx9: v_mov_b32_sdwa v0, v1 dst_sel:BYTE_1 dst_unused:UNUSED_PAD
gfx9: v_mov_b32_sdwa v2, v1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT
gfx9: v_mov_b32_sdwa v3, v1 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE
// run: v0=-1 v1=0x12345687 v2=1 v3=0xaaaabbbb -> v0=0x8700 v2=0xffff8700 v3=0x5687bbbb

// A result of 16 bits fills a whole word with zeros.
gfx9: v_add_u16_sdwa v0, v1, v2 dst_sel:DWORD src0_sel:WORD_1 src1_sel:BYTE_3
gfx9: v_sub_u16_sdwa v3, sext(v2), v1 dst_sel:DWORD src0_sel:BYTE_3 src1_sel:DWORD
gfx9: v_mul_f16_sdwa v4, -v5, |v5| dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:DWORD
// run: v1=1|-1 v2=0x82000000 v5=-2.0h|3.0h -> v0=0x81 v3=0xff81 v4=0|-6.0h

gfx9: v_cmp_eq_u16_sdwa s[20:21], v1, v2 src0_sel:BYTE_0 src1_sel:DWORD
gfx9: v_cvt_f32_f16_sdwa v0, v1 src0_sel:WORD_1
// run: v1=0x1205|2.0h v2=[5, 0x1205] -> mask=[1, 0] v0=2.0
