// An address is four times a lane's number. An inactive lane gives zero.
ds_bpermute_b32 v2, v0, v1 offset:4
// run: exec=0xb v0=[8, 4, 0, 0x100] v1=[10, 11, 12, 13] v2=9 -> v2=[13, 0, 9, 11]
// run gfx9: v0=156 v1=[0..64] -> v2=40
// run gfx1100: v0=156 v1=[0..32] -> v2=8

// The highest lane wins, and a lane that nothing is sent to gets zero.
ds_permute_b32 v2, v0, v1
// run: exec=0xf v0=[4, 0, 4, 12] v1=[10, 11, 12, 13] -> v2=[11, 12, 0, 13]

ds_swizzle_b32 v2, v1 offset:swizzle(QUAD_PERM, 3, 0, 0, 1)
// run: v1=[0..8] -> v2=[3, 0, 0, 1, 7, 4, 4, 5]

ds_swizzle_b32 v2, v1 offset:swizzle(SWAP, 2)
// run: exec=7 v1=[1..9] v2=9 -> v2=[3, 0, 1, 9]

ds_swizzle_b32 v2, v1 offset:swizzle(BROADCAST, 32, 5)
// run gfx9: v1=[0..64] -> v2=[5 * 32, 37 * 32]

// Rotated left by one; right by two, within even and odd lanes; and with the bits of the lane reversed.
ds_swizzle_b32 v2, v1 offset:0xc020
ds_swizzle_b32 v3, v1 offset:0xc441
ds_swizzle_b32 v4, v1 offset:0xe000
// run: v1=[0..32] -> v2=[1..32, 0] v3=[30, 31, 0, 1] v4=[0, 16, 8, 24, 4]
