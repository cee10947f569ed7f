// The manuals' formula, with 2/pi from Machin's series in exact integers.
v_trig_preop_f64 v[0:1], v[2:3], v4
// run: v[2:3]=1.0 v4=[0, 1, 2] -> v[0:1]=[0x3fe45f306dc9c882, 0x3c94a7f09d5f47d4, 0x394a6ee06db14acc]
// run: v[2:3]=-1e+22 v4=[0, 1, 2] -> v[0:1]=[0x3e8b727220a94fe0, 0x3b43abe8fa9a6ee0, 0x37eb6c52b3278870]
// run: v[2:3]=1e+200 v4=[0, 1, 2] -> v[0:1]=[0x198a99cfa4e422f0, 0x1678bbdf9283b1ff, 0x13212fffbc0b301f]
// run: v[2:3]=1.7e+308 v4=[0, 1, 2, 3, 4] -> v[0:1]=[0xb43dd63f5f2f8bc, 0x809e839cfbc5294, 0x4b2ea6bfb5fb11f, 0x161aba10ac06608, 0x1bf1ec]
// run: v[2:3]=1.0 v4=[20, 22, 33] -> v[0:1]=[0x294a, 0x0, 0x3c94a7f09d5f47d4]
