// Narrow loads are extended, and need no alignment.
global_store_dwordx2 v0, v[2:3], s[90:91]
global_load_ubyte v4, v0, s[90:91] offset:1
global_load_sbyte v5, v0, s[90:91] offset:1
global_load_ushort v6, v0, s[90:91] offset:3
global_load_sshort v7, v0, s[90:91] offset:3
global_load_dword v8, v0, s[90:91] offset:2
// run: exec=1 v0=8 v[2:3]=0x0706958403028100 -> v4=[0x81] v5=[-127] v6=[0x8403] v7=[0xffff8403] v8=[0x95840302]

// Each lane has its own address, and an inactive one neither stores nor loads.
global_store_dword v0, v1, s[90:91]
s_mov_$b $exec, 7
global_load_dword v2, v0, s[90:91] offset:-4
// run: exec=5 v0=[4, 8, 12, 16] v1=[1, 2, 3, 4] v2=9 -> v2=[0, 1, 0, 9]

global_store_dwordx3 v0, v[2:4], s[90:91] offset:4
global_store_byte v0, v5, s[90:91]
global_store_short_d16_hi v0, v5, s[90:91] offset:2
global_store_byte_d16_hi v0, v5, s[90:91] offset:1
global_load_dwordx4 v[6:9], v0, s[90:91]
// run: exec=1 v0=4 v2=1 v3=2 v4=3 v5=0x11223344 -> v6=[0x11222244] v7=[1] v8=[2] v9=[3]

// A load may overwrite its own address.
v_mov_b32 v0, s90
v_mov_b32 v1, s91
flat_store_dwordx2 v[0:1], v[2:3] offset:16
gfx90a: global_load_dwordx2 v[0:1], v[0:1], off offset:16 glc
gfx942: global_load_dwordx2 v[0:1], v[0:1], off offset:16 sc1
gfx1100: global_load_b64 v[0:1], v[0:1], off offset:16 glc
// run: v[2:3]=0x500000006 -> v[0:1]=0x500000006

// On gfx1100, a load of half a register keeps the other half.
gfx1100: global_store_b32 v0, v1, s[90:91]
gfx1100: global_load_d16_b16 v2, v0, s[90:91]
gfx1100: global_load_d16_hi_i8 v3, v0, s[90:91]
gfx1100: global_load_d16_u8 v4, v0, s[90:91]
// run: v0=0 v1=0x1280 v2=0x55556666 v3=0x55556666 v4=0x55556666 -> v2=0x55551280 v3=0xff806666 v4=0x55550080

// The scalar unit loads with no lane active, and ignores the two lowest bits of an address.
global_store_dwordx4 v0, v[2:5], s[90:91] offset:48
s_mov_$b $exec, 0
s_load_dwordx16 s[4:19], s[90:91], 0
s_load_dword s24, s[90:91], s25
s_load_dwordx2 s[26:27], s[90:91], 56
// run: v0=0 v2=1 v3=2 v4=3 v5=4 s25=55 -> s4=0 s15=0 s16=1 s19=4 s24=2 s[26:27]=0x400000003
