v_add_co_u32 v0, $vcc, v1, v2
// run: v1=[-1, -1, 0x80000000] v2=[0, 1, 0x80000000] -> v0=[-1, 0, 0] vcc=[0, 1, 1]
// An inactive lane's bit becomes zero.
// run: v1=-1 v2=1 vcc=-1 exec=0x5 -> vcc=0x5

v_sub_co_u32 v0, $vcc, v1, v2
v_subrev_co_u32 v3, $mask, v1, v2
// run: v1=[1, 2, 3] v2=2 -> v0=[-1, 0, 1] vcc=[1, 0, 0] v3=[1, 0, -1] mask=[0, 0, 1]

gfx9: v_addc_co_u32 v0, vcc, v1, v2, vcc
gfx1100: v_add_co_ci_u32 v0, vcc_lo, v1, v2, vcc_lo
// run: v1=-1 v2=[0, 0, -1, -1] vcc=[0, 1] -> v0=[-1, 0, -2, -1] vcc=[0, 1, 1, 1]

gfx9: v_subb_co_u32 v0, vcc, v1, v2, $mask
gfx1100: v_sub_co_ci_u32 v0, vcc_lo, v1, v2, $mask
// run: v1=0 v2=[0, 0, -1, -1] mask=[0, 1] -> v0=[0, -1, 1, 0] vcc=[0, 1, 1, 1]

gfx9: v_subbrev_co_u32 v0, vcc, v1, v2, vcc
gfx1100: v_subrev_co_ci_u32 v0, vcc_lo, v1, v2, vcc_lo
// run: v1=3 v2=[3, 3, 9] vcc=[0, 1, 1] -> v0=[0, -1, 5] vcc=[0, 1, 0]

v_add_co_u32 v0, $vcc, v2, v4
gfx9: v_addc_co_u32 v1, vcc, v3, v5, vcc
gfx1100: v_add_co_ci_u32 v1, vcc_lo, v3, v5, vcc_lo
// run: v[2:3]=[0xffffffff, -1, 5] v[4:5]=[1, 2, -6] -> v[0:1]=[0x100000000, 1, -1] vcc=[0, 1, 0]

v_sub_co_u32 v2, $vcc, v2, v4
gfx9: v_subb_co_u32 v3, vcc, v3, v5, vcc
gfx1100: v_sub_co_ci_u32 v3, vcc_lo, v3, v5, vcc_lo
// run: v[2:3]=[0x100000000, 0, 7] v[4:5]=1 -> v[2:3]=[0xffffffff, -1, 6] vcc=[0, 1, 0]

v_add_co_u32 v0, $vcc, v1, v2 clamp
v_sub_co_u32 v3, $mask, v2, v1 clamp
// run: v1=[-1, 1] v2=2 -> v0=[-1, 3] v3=[0, 1]
