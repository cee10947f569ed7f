// All lanes use one address, and each has its own word there. A buffer's scalar offset counts all 64 lanes.
gfx90a: buffer_store_dword v1, off, s[0:3], s10 offset:4
gfx90a: buffer_load_dword v2, v0, s[0:3], 0 offen
gfx942: scratch_store_dword off, v1, s11 offset:4
gfx942: scratch_load_dword v2, v0, off
gfx1100: scratch_store_b32 off, v1, s11 offset:4
gfx1100: scratch_load_b32 v2, v0, off
// run: s10=0x400 s11=16 v0=20 v1=[1, 2, 3] -> v2=[1, 2, 3, 1]

gfx942: scratch_store_dwordx2 v0, v[2:3], s10 offset:-8
gfx942: scratch_load_dwordx2 v[4:5], off, off offset:16
gfx1100: scratch_store_b64 v0, v[2:3], s10 offset:-8
gfx1100: scratch_load_b64 v[4:5], off, off offset:16
// run: s10=16 v0=8 v[2:3]=[0x100000002, 3] -> v[4:5]=[0x100000002, 3]

// A flat address reaches it through its aperture.
s_mov_b64 s[10:11], src_private_base
v_mov_b32 v1, s11
flat_store_short v[0:1], v2 offset:2
gfx90a: buffer_load_sshort v3, off, s[0:3], 0 offset:10
gfx942: scratch_load_sshort v3, off, off offset:10
gfx1100: scratch_load_i16 v3, off, off offset:10
// run: v0=8 v2=[5, 0x8000] -> v3=[5, 0xffff8000, 5]
