// Each case stores a value, updates it, and loads it again.
global_store_dword v0, v2, s[90:91]
gfx90a: global_atomic_add v4, v0, v6, s[90:91] glc
gfx942: global_atomic_add v4, v0, v6, s[90:91] sc0
gfx1100: global_atomic_add v4, v0, v6, s[90:91] glc
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=-1 v6=3 -> v4=[-1] v2=[2]

global_store_dwordx2 v0, v[2:3], s[90:91]
gfx90a: global_atomic_sub_x2 v[4:5], v0, v[6:7], s[90:91] glc
gfx942: global_atomic_sub_x2 v[4:5], v0, v[6:7], s[90:91] sc0
gfx1100: global_atomic_sub_x2 v[4:5], v0, v[6:7], s[90:91] glc
global_load_dwordx2 v[2:3], v0, s[90:91]
// run: exec=1 v0=0 v[2:3]=0x100000000 v[6:7]=1 -> v[4:5]=[0x100000000] v[2:3]=[0xffffffff]

global_store_dword v0, v2, s[90:91]
gfx90a: global_atomic_smin v4, v0, v6, s[90:91] glc
gfx942: global_atomic_smin v4, v0, v6, s[90:91] sc0
gfx1100: global_atomic_smin v4, v0, v6, s[90:91] glc
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=1 v6=-1 -> v4=[1] v2=[-1]

global_store_dword v0, v2, s[90:91]
gfx90a: global_atomic_umin v4, v0, v6, s[90:91] glc
gfx942: global_atomic_umin v4, v0, v6, s[90:91] sc0
gfx1100: global_atomic_umin v4, v0, v6, s[90:91] glc
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=1 v6=-1 -> v4=[1] v2=[1]

global_store_dwordx2 v0, v[2:3], s[90:91]
gfx90a: global_atomic_smax_x2 v[4:5], v0, v[6:7], s[90:91] glc
gfx942: global_atomic_smax_x2 v[4:5], v0, v[6:7], s[90:91] sc0
gfx1100: global_atomic_smax_x2 v[4:5], v0, v[6:7], s[90:91] glc
global_load_dwordx2 v[2:3], v0, s[90:91]
// run: exec=1 v0=0 v[2:3]=-1 v[6:7]=1 -> v[4:5]=[-1] v[2:3]=[1]

global_store_dwordx2 v0, v[2:3], s[90:91]
gfx90a: global_atomic_umax_x2 v[4:5], v0, v[6:7], s[90:91] glc
gfx942: global_atomic_umax_x2 v[4:5], v0, v[6:7], s[90:91] sc0
gfx1100: global_atomic_umax_x2 v[4:5], v0, v[6:7], s[90:91] glc
global_load_dwordx2 v[2:3], v0, s[90:91]
// run: exec=1 v0=0 v[2:3]=-1 v[6:7]=1 -> v[4:5]=[-1] v[2:3]=[-1]

global_store_dword v0, v2, s[90:91]
gfx90a: global_atomic_and v4, v0, v6, s[90:91] glc
gfx942: global_atomic_and v4, v0, v6, s[90:91] sc0
gfx1100: global_atomic_and v4, v0, v6, s[90:91] glc
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=12 v6=10 -> v4=[12] v2=[8]

global_store_dword v0, v2, s[90:91]
gfx90a: global_atomic_or v4, v0, v6, s[90:91] glc
gfx942: global_atomic_or v4, v0, v6, s[90:91] sc0
gfx1100: global_atomic_or v4, v0, v6, s[90:91] glc
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=12 v6=10 -> v4=[12] v2=[14]

global_store_dwordx2 v0, v[2:3], s[90:91]
gfx90a: global_atomic_xor_x2 v[4:5], v0, v[6:7], s[90:91] glc
gfx942: global_atomic_xor_x2 v[4:5], v0, v[6:7], s[90:91] sc0
gfx1100: global_atomic_xor_x2 v[4:5], v0, v[6:7], s[90:91] glc
global_load_dwordx2 v[2:3], v0, s[90:91]
// run: exec=1 v0=0 v[2:3]=12 v[6:7]=10 -> v[4:5]=[12] v[2:3]=[6]

global_store_dword v0, v2, s[90:91]
gfx90a: global_atomic_swap v4, v0, v6, s[90:91] glc
gfx942: global_atomic_swap v4, v0, v6, s[90:91] sc0
gfx1100: global_atomic_swap v4, v0, v6, s[90:91] glc
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=12 v6=10 -> v4=[12] v2=[10]

global_store_dword v0, v2, s[90:91]
gfx90a: global_atomic_inc v4, v0, v6, s[90:91] glc
gfx942: global_atomic_inc v4, v0, v6, s[90:91] sc0
gfx1100: global_atomic_inc v4, v0, v6, s[90:91] glc
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=4 v6=5 -> v4=[4] v2=[5]
// run: exec=1 v0=0 v2=5 v6=5 -> v4=[5] v2=[0]

global_store_dword v0, v2, s[90:91]
gfx90a: global_atomic_dec v4, v0, v6, s[90:91] glc
gfx942: global_atomic_dec v4, v0, v6, s[90:91] sc0
gfx1100: global_atomic_dec v4, v0, v6, s[90:91] glc
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=4 v6=5 -> v4=[4] v2=[3]
// run: exec=1 v0=0 v2=0 v6=5 -> v4=[0] v2=[5]
// run: exec=1 v0=0 v2=6 v6=5 -> v4=[6] v2=[5]

// The new value comes before the one that is compared.
global_store_dword v0, v2, s[90:91]
gfx90a: global_atomic_cmpswap v4, v0, v[6:7], s[90:91] glc
gfx942: global_atomic_cmpswap v4, v0, v[6:7], s[90:91] sc0
gfx1100: global_atomic_cmpswap v4, v0, v[6:7], s[90:91] glc
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=4 v6=9 v7=4 -> v4=[4] v2=[9]
// run: exec=1 v0=0 v2=4 v6=4 v7=9 -> v4=[4] v2=[4]

global_store_dwordx2 v0, v[2:3], s[90:91]
gfx90a: global_atomic_cmpswap_x2 v[4:5], v0, v[6:9], s[90:91] glc
gfx942: global_atomic_cmpswap_x2 v[4:5], v0, v[6:9], s[90:91] sc0
gfx1100: global_atomic_cmpswap_x2 v[4:5], v0, v[6:9], s[90:91] glc
global_load_dwordx2 v[2:3], v0, s[90:91]
// run: exec=1 v0=0 v[2:3]=0x100000004 v[6:7]=9 v[8:9]=4 -> v[4:5]=[0x100000004] v[2:3]=[0x100000004]
// run: exec=1 v0=0 v[2:3]=4 v[6:7]=-1 v[8:9]=4 -> v[4:5]=[4] v[2:3]=[-1]

global_store_dword v0, v2, s[90:91]
gfx90a: global_atomic_add_f32 v4, v0, v6, s[90:91] glc
gfx942: global_atomic_add_f32 v4, v0, v6, s[90:91] sc0
gfx1100: global_atomic_add_f32 v4, v0, v6, s[90:91] glc
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=1.5 v6=2.0 -> v4=[1.5] v2=[3.5]

global_store_dwordx2 v0, v[2:3], s[90:91]
gfx90a: global_atomic_add_f64 v[4:5], v0, v[6:7], s[90:91] glc
gfx942: global_atomic_add_f64 v[4:5], v0, v[6:7], s[90:91] sc0
global_load_dwordx2 v[2:3], v0, s[90:91]
// run: exec=1 v0=0 v[2:3]=1.5 v[6:7]=2.0 -> v[4:5]=[1.5] v[2:3]=[3.5]

global_store_dwordx2 v0, v[2:3], s[90:91]
gfx90a: global_atomic_min_f64 v[4:5], v0, v[6:7], s[90:91] glc
gfx942: global_atomic_min_f64 v[4:5], v0, v[6:7], s[90:91] sc0
global_load_dwordx2 v[2:3], v0, s[90:91]
// run: exec=1 v0=0 v[2:3]=1.5 v[6:7]=-2.0 -> v[4:5]=[1.5] v[2:3]=[-2.0]

global_store_dword v0, v2, s[90:91]
gfx90a: global_atomic_pk_add_f16 v4, v0, v6, s[90:91] glc
gfx942: global_atomic_pk_add_f16 v4, v0, v6, s[90:91] sc0
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=0x3c004000 v6=0x40004000 -> v4=[0x3c004000] v2=[0x42004400]

global_store_dword v0, v2, s[90:91]
gfx1100: global_atomic_max_f32 v4, v0, v6, s[90:91] glc
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=-1.5 v6=-2.0 -> v4=[-1.5] v2=[-1.5]

global_store_dword v0, v2, s[90:91]
gfx1100: global_atomic_csub_u32 v4, v0, v6, s[90:91] glc
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=5 v6=3 -> v4=[5] v2=[2]
// run: exec=1 v0=0 v2=3 v6=5 -> v4=[3] v2=[0]

global_store_dword v0, v2, s[90:91]
gfx1100: global_atomic_cmpswap_f32 v4, v0, v[6:7], s[90:91] glc
global_load_dword v2, v0, s[90:91]
// run: exec=1 v0=0 v2=0x80000000 v6=1.0 v7=0.0 -> v4=[0x80000000] v2=[1.0]

// Every active lane takes part.
global_atomic_add v0, v1, s[90:91]
global_load_dword v2, v0, s[90:91]
// run: exec=0x1d v0=0 v1=[1, 2, 4, 8, 16] -> v2=[29]
