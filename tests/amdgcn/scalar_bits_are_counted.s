s_bcnt0_i32_b32 s10, s14
s_bcnt0_i32_b64 s11, s[14:15]
s_bcnt1_i32_b64 s12, s[14:15]
s_bcnt1_i32_b32 s13, s14
// run: s[14:15]=0x300000007 -> s10=29 s11=59 s12=5 s13=3 scc=1
// run: s[14:15]=0x100000000 -> s10=32 s11=63 s12=1 s13=0 scc=0

s_ff1_i32_b32 s10, s14
s_ff1_i32_b64 s11, s[14:15]
s_flbit_i32_b32 s12, s14
s_flbit_i32_b64 s13, s[14:15]
// run: s[14:15]=0x18 -> s10=3 s11=3 s12=27 s13=59
// run: s[14:15]=0x200000000 -> s10=-1 s11=33 s12=-1 s13=30
// run: s[14:15]=0 -> s10=-1 s11=-1 s12=-1 s13=-1

gfx9: s_ff0_i32_b32 s10, s14
gfx9: s_ff0_i32_b64 s11, s[14:15]
// run: s[14:15]=0x1ffffffff -> s10=-1 s11=33

// How many bits at the top are like the sign, itself included.
s_flbit_i32 s10, s14
s_flbit_i32_i64 s11, s[14:15]
// run: s[14:15]=0xffff0000 -> s10=16 s11=32
// run: s[14:15]=1 -> s10=31 s11=63
// run: s[14:15]=-1 -> s10=-1 s11=-1

s_brev_b32 s10, s14
s_brev_b64 s[12:13], s[14:15]
// run: s[14:15]=0x100000006 -> s10=0x60000000 s[12:13]=0x6000000080000000

s_bitreplicate_b64_b32 s[10:11], s12
// run: s12=0x80010005 -> s[10:11]=0xc000000300000033

s_wqm_b32 s10, s14
s_wqm_b64 s[12:13], s[14:15]
s_quadmask_b32 s11, s14
s_quadmask_b64 s[16:17], s[14:15]
// run: s[14:15]=0x4000000180000620 -> s10=0xf0000ff0 s[12:13]=0xf000000ff0000ff0 s11=0x86 s[16:17]=0x8186 scc=1
