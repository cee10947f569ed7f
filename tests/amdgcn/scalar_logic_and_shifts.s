s_and_b32 s12, s10, s11
s_or_b32 s13, s10, s11
s_xor_b32 s14, s10, s11
s_andn2_b32 s15, s10, s11
s_orn2_b32 s16, s10, s11
s_nand_b32 s17, s10, s11
s_nor_b32 s18, s10, s11
s_xnor_b32 s19, s10, s11
// run: s10=0xc s11=0xa -> s12=8 s13=0xe s14=6 s15=4 s16=-3 s17=-9 s18=-15 s19=-7 scc=1

// SCC looks at the result's own width.
s_not_b32 s10, s11
// run: s11=-1 -> s10=0 scc=0

s_andn2_b64 s[10:11], s[12:13], s[14:15]
// run: s[12:13]=0x300000001 s[14:15]=0x100000001 -> s[10:11]=0x200000000 scc=1
// run: s[12:13]=0x100000001 s[14:15]=-1 -> s[10:11]=0 scc=0

s_lshl_b32 s10, s11, s12
// run: s11=3 s12=33 -> s10=6 scc=1
// run: s11=2 s12=31 -> s10=0 scc=0

s_lshr_b32 s10, s12, s13
s_ashr_i32 s11, s12, s13
// run: s12=0x80000000 s13=63 -> s10=1 s11=-1

s_lshl_b64 s[10:11], s[16:17], s18
s_lshr_b64 s[12:13], s[16:17], s18
s_ashr_i64 s[14:15], s[16:17], s18
// run: s[16:17]=0x8000000000000001 s18=96 -> s[10:11]=0x100000000 s[12:13]=0x80000000 s[14:15]=0xffffffff80000000

s_bfm_b32 s10, s11, s14
s_bfm_b64 s[12:13], s11, s14
// run: s11=4 s14=30 -> s10=0xc0000000 s[12:13]=0x3c0000000
// run: s11=32 s14=1 -> s10=0 s[12:13]=0x1fffffffe

// The width of the field is in bits 16 to 22, and its position in the lowest.
s_bfe_u32 s10, s12, s13
s_bfe_i32 s11, s12, s13
// run: s12=0x12c4 s13=0x40004 -> s10=12 s11=-4 scc=1
// run: s12=-1 s13=4 -> s10=0 s11=0 scc=0
// run: s12=0x80000000 s13=0x8001c -> s10=8 s11=-8

s_bfe_u64 s[10:11], s[14:15], s16
s_bfe_i64 s[12:13], s[14:15], s16
// run: s[14:15]=0x780000000 s16=0x200000 -> s[10:11]=0x80000000 s[12:13]=0xffffffff80000000
// run: s[14:15]=0x780000000 s16=0x30020 -> s[10:11]=7 s[12:13]=-1

s_bitset1_b32 s10, s11
s_bitset0_b64 s[12:13], s11
// run: s10=1 s11=35 s[12:13]=-1 scc=0 -> s10=9 s[12:13]=0xfffffff7ffffffff scc=0

s_pack_ll_b32_b16 s10, s14, s15
s_pack_lh_b32_b16 s11, s14, s15
s_pack_hh_b32_b16 s12, s14, s15
// run: s14=0x11112222 s15=0x33334444 -> s10=0x44442222 s11=0x33332222 s12=0x33331111

gfx1100: s_pack_hl_b32_b16 s10, s14, s15
// run: s14=0x11112222 s15=0x33334444 -> s10=0x44441111
