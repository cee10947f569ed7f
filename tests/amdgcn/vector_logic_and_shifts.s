v_and_b32 v0, v1, v2
v_or_b32 v3, v1, v2
v_xor_b32 v4, v1, v2
v_xnor_b32 v5, v1, v2
v_not_b32 v6, v1
// run: v1=0xc v2=0xa -> v0=8 v3=0xe v4=6 v5=0xfffffff9 v6=0xfffffff3

v_or3_b32 v0, v1, v2, v3
v_and_or_b32 v4, v1, v2, v3
v_lshl_or_b32 v5, v1, v2, v3
v_bfi_b32 v6, v1, v2, v3
// run: v1=0xc v2=0x24 v3=0x109 -> v0=0x12d v4=0x10d v5=0x1c9 v6=0x105

gfx1100: v_xor3_b32 v0, v1, v2, v3
// run: v1=0xc v2=0xa v3=0x11 -> v0=0x17

v_lshlrev_b32 v0, v1, v2
v_lshrrev_b32 v3, v1, v2
v_ashrrev_i32 v4, v1, v2
// run: v1=[4, 32, -1] v2=0x80000011 -> v0=[0x110, 0x80000011, 0x80000000] v3=[0x8000001, 0x80000011, 1] v4=[0xf8000001, 0x80000011, -1]

// What a shift has pushed out of a word does not come back.
v_lshlrev_b32 v0, 8, v1
v_lshrrev_b32 v0, 8, v0
// run: v1=0x12345678 -> v0=0x345678

v_lshlrev_b64 v[0:1], v6, v[2:3]
v_lshrrev_b64 v[4:5], v6, v[2:3]
v_ashrrev_i64 v[8:9], v6, v[2:3]
// run: v6=[36, 65] v[2:3]=0x8000000000000003 -> v[0:1]=[0x3000000000, 6] v[4:5]=[0x8000000, 0x4000000000000001] v[8:9]=[0xfffffffff8000000, 0xc000000000000001]

v_lshlrev_b16 v0.l, v1.l, v2.l
v_lshrrev_b16 v3.l, v1.l, v2.l
v_ashrrev_i16 v4.l, v1.l, v2.l
// run: v1=20 v2=0x8011|0x5555 -> v0=0x110|_ v3=0x801|_ v4=0xf801|_

v_alignbit_b32 v0, v1, v2, v3.l
v_alignbyte_b32 v4, v1, v2, v3.l
// run: v1=0x11223344 v2=0x55667788 v3=[0, 1, 39] -> v0=[0x55667788, 0x2ab33bc4, 0x88aaccef] v4=[0x55667788, 0x44556677, 0x22334455]

v_cndmask_b32 v0, v1, v2, $vcc
v_cndmask_b32 v3, -v1, |v2|, $mask
// run: v1=1.0 v2=-2.0 vcc=[0, 1] mask=[1, 0] -> v0=[1.0, -2.0] v3=[2.0, -1.0]

v_mov_b32 v0, s4
v_mov_b32 v1, -4.0
v_mov_b32 v2, 0x12345678
v_swap_b32 v3, v4
// run: s4=7 v3=1 v4=2 -> v0=7 v1=-4.0 v2=0x12345678 v3=2 v4=1

gfx942: v_mov_b64 v[0:1], s[4:5]
gfx942: v_mov_b64 v[2:3], -1
// run: s[4:5]=0x100000002 -> v[0:1]=0x100000002 v[2:3]=-1

gfx9: v_accvgpr_write_b32 a1, v1
gfx9: v_accvgpr_mov_b32 a2, a1
gfx9: v_accvgpr_read_b32 v0, a2
// run: v1=[3, 4] v2=9 -> v0=[3, 4] v2=9
