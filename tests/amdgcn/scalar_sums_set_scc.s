// SCC is the carry of an unsigned sum, and the overflow of a signed one.
s_add_u32 s10, s11, s12
// run: s11=2 s12=3 scc=1 -> s10=5 scc=0
// run: s11=-1 s12=3 -> s10=2 scc=1

s_sub_u32 s10, s11, s12
// run: s11=3 s12=3 -> s10=0 scc=0
// run: s11=2 s12=3 -> s10=-1 scc=1

s_addc_u32 s10, s11, s12
// run: s11=-1 s12=0 scc=1 -> s10=0 scc=1
// run: s11=-1 s12=0 scc=0 -> s10=-1 scc=0
// run: s11=-1 s12=-1 scc=1 -> s10=-1 scc=1

s_subb_u32 s10, s11, s12
// run: s11=5 s12=5 scc=1 -> s10=-1 scc=1
// run: s11=5 s12=4 scc=1 -> s10=0 scc=0
// run: s11=0 s12=-1 scc=1 -> s10=0 scc=1

s_add_i32 s10, s11, s12
// run: s11=-1 s12=3 -> s10=2 scc=0
// run: s11=0x7fffffff s12=1 -> s10=0x80000000 scc=1
// run: s11=0x80000000 s12=-1 -> s10=0x7fffffff scc=1
// run: s11=0x80000000 s12=0 -> s10=0x80000000 scc=0

s_sub_i32 s10, s11, s12
// run: s11=2 s12=3 -> s10=-1 scc=0
// run: s11=0 s12=0x80000000 -> s10=0x80000000 scc=1
// run: s11=-1 s12=0x80000000 -> s10=0x7fffffff scc=0
// run: s11=0x80000000 s12=1 -> s10=0x7fffffff scc=1

s_addk_i32 s10, 0xfffe
// run: s10=1 -> s10=-1 scc=0
// run: s10=0x80000001 -> s10=0x7fffffff scc=1

s_lshl1_add_u32 s10, s11, s12
// run: s11=3 s12=1 -> s10=7 scc=0

s_lshl4_add_u32 s10, s11, s12
// run: s11=0x10000001 s12=1 -> s10=17 scc=1
// run: s11=0x0fffffff s12=15 -> s10=-1 scc=0

// Chains of two and three words, also where the second reads what the first has written.
s_add_u32 s10, s10, s12
s_addc_u32 s11, s13, s11
// run: s[10:11]=0x1ffffffff s[12:13]=0x200000002 -> s[10:11]=0x400000001 scc=0
// run: s[10:11]=-1 s[12:13]=1 -> s[10:11]=0 scc=1

s_sub_u32 s10, s10, s12
s_subb_u32 s11, s11, s13
s_subb_u32 s14, s14, 0
// run: s[10:11]=0x100000000 s[12:13]=1 s14=7 -> s[10:11]=0xffffffff s14=7 scc=0
// run: s[10:11]=0 s[12:13]=1 s14=7 -> s[10:11]=-1 s14=6 scc=0

s_add_u32 s10, s10, s10
s_addc_u32 s11, s10, 0
// run: s10=0x80000002 -> s10=4 s11=5 scc=0

s_add_u32 s10, s10, 1
s_subb_u32 s11, s11, 0
// run: s10=-1 s11=5 -> s10=0 s11=4 scc=0
