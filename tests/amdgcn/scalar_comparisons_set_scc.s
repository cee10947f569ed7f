// Each comparison leaves a bit in s12, the first the highest: eq, lg, gt, ge, lt, le.
s_mov_b32 s12, 0
.irp test, eq, lg, gt, ge, lt, le
s_cmp_\test\()_i32 s10, s11
s_addc_u32 s12, s12, s12
.endr
s_mov_b32 s13, 0
.irp test, eq, lg, gt, ge, lt, le
s_cmp_\test\()_u32 s10, s11
s_addc_u32 s13, s13, s13
.endr
// run: s10=4 s11=4 -> s12=0x25 s13=0x25
// run: s10=-1 s11=4 -> s12=0x13 s13=0x1c
// run: s10=4 s11=-1 -> s12=0x1c s13=0x13

s_cmp_eq_u64 s[10:11], s[12:13]
// run: s[10:11]=0x100000001 s[12:13]=1 -> scc=0
// run: s[10:11]=0x100000001 s[12:13]=0x100000001 -> scc=1

s_cmp_lg_u64 s[10:11], 0
// run: s[10:11]=0x100000000 -> scc=1

// A signed comparison extends its 16 bits with their sign.
s_cmpk_lt_i32 s10, 0x8000
// run: s10=0 -> scc=0

s_cmpk_lt_u32 s10, 0x8000
// run: s10=0 -> scc=1
// run: s10=0x10000 -> scc=0

s_bitcmp1_b32 s10, s11
// run: s10=4 s11=34 -> scc=1
// run: s10=4 s11=1 -> scc=0

s_bitcmp0_b64 s[10:11], s12
// run: s[10:11]=0x400000000 s12=34 -> scc=0
// run: s[10:11]=0x400000000 s12=2 -> scc=1

s_mov_b32 s10, src_scc
// run: scc=1 -> s10=1
// run: scc=0 -> s10=0
