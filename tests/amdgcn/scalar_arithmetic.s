s_mul_i32 s10, s11, s12
// run: s11=-3 s12=0x40000001 scc=1 -> s10=0x3ffffffd scc=1

s_mulk_i32 s10, 0xfffe
// run: s10=21 -> s10=-42

s_mul_hi_u32 s10, s11, s12
s_mul_hi_i32 s13, s11, s12
// run: s11=-2 s12=3 -> s10=2 s13=-1

s_min_i32 s10, s11, s12
// run: s11=-1 s12=1 -> s10=-1 scc=1
// run: s11=1 s12=1 -> s10=1 scc=0

s_min_u32 s10, s11, s12
// run: s11=-1 s12=1 -> s10=1 scc=0

s_max_i32 s10, s11, s12
// run: s11=-1 s12=1 -> s10=1 scc=0
// run gfx90a: s11=1 s12=1 -> s10=1 scc=0
// run gfx942: s11=1 s12=1 -> s10=1 scc=1
// run gfx1100: s11=1 s12=1 -> s10=1 scc=1

s_max_u32 s10, s11, s12
// run: s11=-1 s12=1 -> s10=-1 scc=1

s_abs_i32 s10, s11
// run: s11=-5 -> s10=5 scc=1
// run: s11=0x80000000 -> s10=0x80000000 scc=1
// run: s11=0 -> s10=0 scc=0

// The difference wraps before its sign goes.
s_absdiff_i32 s10, s11, s12
// run: s11=2 s12=9 -> s10=7 scc=1
// run: s11=0x80000000 s12=2 -> s10=0x7ffffffe scc=1
// run: s11=4 s12=4 -> s10=0 scc=0

s_sext_i32_i8 s10, s12
s_sext_i32_i16 s11, s12
// run: s12=0x12347f80 -> s10=-128 s11=0x7f80
// run: s12=0x1234807f -> s10=127 s11=0xffff807f

s_movk_i32 s10, 0x8000
s_mov_b64 s[12:13], -2
// run: scc=1 -> s10=0xffff8000 s[12:13]=-2 scc=1

s_cselect_b64 s[10:11], s[12:13], 5
s_cmov_b32 s14, 7
s_cmovk_i32 s15, 0xffff
// run: s[12:13]=0x100000002 s14=1 s15=1 scc=1 -> s[10:11]=0x100000002 s14=7 s15=-1
// run: s[12:13]=0x100000002 s14=1 s15=1 scc=0 -> s[10:11]=5 s14=1 s15=1
