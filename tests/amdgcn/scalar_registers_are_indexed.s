s_movrels_b32 s10, s12
// run: s12=1 s13=2 s14=3 m0=2 -> s10=3

s_movreld_b64 s[12:13], s[10:11]
// run: s[10:11]=0x500000006 s[12:13]=1 s[14:15]=2 m0=2 -> s[12:13]=1 s[14:15]=0x500000006

gfx1100: s_movrelsd_2_b32 s10, s14
// run: s10=0 s11=0 s14=1 s15=2 s16=3 m0=0x10002 -> s10=0 s11=3

gfx9: s_set_gpr_idx_on s10, gpr_idx(SRC0)
gfx9: v_mov_b32 v0, v1
gfx9: s_set_gpr_idx_off
gfx9: v_mov_b32 v4, v1
// run: v1=1 v2=2 v3=[3, 4] s10=0x102 m0=0 -> v0=[3, 4] v4=1 m0=0x1002

gfx9: s_set_gpr_idx_on s10, gpr_idx(DST)
gfx9: v_mov_b32 v1, v0
gfx9: s_set_gpr_idx_idx 0
gfx9: v_mov_b32 v1, 8
gfx9: s_set_gpr_idx_off
// run: v0=9 v1=1 v2=2 v3=3 s10=1 m0=0 exec=2 -> v1=[1, 8, 1] v2=[2, 9, 2] v3=3
