gfx1100: v_movrels_b32 v0, v4
gfx1100: v_movreld_b32 v8, v1
// run: m0=2 v1=[7, 8] v4=1 v5=2 v6=[3, 4] v8=0 v10=0 -> v0=[3, 4] v8=0 v10=[7, 8]

gfx1100: v_movrelsd_b32 v8, v4
// run: m0=1 v4=1 v5=2 v8=0 v9=0 exec=0x1 -> v8=0 v9=[2, 0]

gfx1100: v_movrelsd_2_b32 v8, v4
// run: m0=1|2 v4=1 v5=2 v9=0 v10=0 -> v9=0 v10=2

gfx1100: v_swaprel_b32 v8, v4
// run: m0=1|2 v5=2 v10=3 -> v5=3 v10=2
