ds_write_b128 v0, v[2:5] offset:16
ds_read_b96 v[6:8], v0 offset:16
ds_read_i8 v9, v0 offset:28
ds_read_u16 v10, v0 offset:28
// run: v0=32 v2=1 v3=2 v4=3 v5=0x12380 -> v6=1 v7=2 v8=3 v9=-128 v10=0x2380

// The sum of the address and the offset wraps.
ds_write_b32 v0, v2 offset:12
ds_read_b32 v3, v1
// run: v0=-4 v1=8 v2=7 -> v3=7

// Two offsets count elements, or 64 of them each.
ds_write2_b32 v0, v2, v3 offset0:1 offset1:64
ds_read2st64_b32 v[4:5], v0 offset0:1 offset1:1
ds_read_b32 v6, v0 offset:4
// run: v0=8 v2=1 v3=2 -> v4=2 v5=2 v6=1

ds_write2st64_b64 v0, v[2:3], v[4:5] offset1:1
ds_read2_b64 v[0:3], v0 offset0:64
// run: v0=8 v[2:3]=0x100000002 v[4:5]=0x300000004 -> v[0:1]=0x300000004 v[2:3]=0x100000002

// With equal offsets only the first is stored.
ds_write2_b32 v0, v2, v3 offset0:1 offset1:1
ds_read_b32 v4, v0 offset:4
// run: v0=0 v2=1 v3=2 -> v4=1

ds_write2_b32 v0, v2, v3 offset1:1
ds_wrxchg2_rtn_b32 v[4:5], v0, v6, v7 offset1:1
ds_read_b64 v[2:3], v0
// run: exec=1 v0=0 v2=1 v3=2 v6=3 v7=4 -> v2=[3] v3=[4] v4=[1] v5=[2]

// The generations take the operands of a comparison in opposite orders.
ds_write_b32 v0, v1
gfx9: ds_cmpst_rtn_b32 v4, v0, v2, v3
gfx1100: ds_cmpstore_rtn_b32 v4, v0, v3, v2
ds_read_b32 v1, v0
// run: exec=1 v0=0 v1=5 v2=5 v3=6 -> v4=[5] v1=[6]
// run: exec=1 v0=0 v1=5 v2=6 v3=5 -> v4=[5] v1=[5]

ds_write_b32 v0, v1
ds_rsub_rtn_u32 v4, v0, v2
ds_mskor_rtn_b32 v5, v0, v2, v3
ds_read_b32 v1, v0
// run: exec=1 v0=0 v1=3 v2=10 v3=0x20 -> v4=[3] v5=[7] v1=[0x25]

ds_write_b32 v0, v1
ds_add_f32 v0, v2
ds_max_rtn_f32 v4, v0, v3
ds_read_b32 v1, v0
// run: exec=7 v0=0 v1=1.0 v2=0.5 v3=2.0 -> v4=[2.5, 2.5, 2.5] v1=[2.5]

ds_write_b32 v0, v1
ds_append v2 offset:4
ds_consume v3 offset:4
ds_read_b32 v1, v0
// run: exec=0xb v0=12 m0=8 v1=10 -> v2=[10, 10, _, 10] v3=[13, 13, _, 13] v1=[10]

// A flat address reaches LDS through its aperture.
s_mov_b64 s[10:11], src_shared_base
v_mov_b32 v1, s11
flat_store_dword v[0:1], v2 offset:4
ds_read_b32 v3, v0 offset:4
// run: exec=3 v0=[0, 16] v2=[5, 6] -> v3=[5, 6]
