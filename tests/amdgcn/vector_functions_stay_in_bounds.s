// In single precision these have no subnormal numbers.
v_rcp_f32 v0, v1
v_rcp_iflag_f32 v2, v1
// run: v1=[3.0, -0.0, inf, 0x1, 0x7f400000] -> v0=[0.33333334, -inf, 0.0, inf, 0.0] v2=[0.33333334] +- 1ulp

v_sqrt_f32 v0, v1
v_rsq_f32 v2, v1
// run: v1=[2.0, -1.0, 0x80000001, inf] -> v0=[1.4142135, nan, -0.0, inf] v2=[0.70710678, nan, -inf, 0.0] +- 1ulp

v_exp_f32 v0, v1
// run: v1=[0.5, -inf, 128.0, -127.0] -> v0=[1.4142135, 0.0, inf, 0.0] +- 1ulp

v_log_f32 v0, v1
// run: v1=[10.0, 1.0, 0x1, -1.0] -> v0=[3.321928, 0.0, -inf, nan] +- 1ulp

// Angles are in turns.
v_sin_f32 v0, v1
v_cos_f32 v2, v1
// run: v1=[0.25, -0.0, 0xff7fffff, inf] -> v0=[1.0, -0.0, 0.0, nan] v2=[0.0, 1.0, 1.0, nan]
// run: v1=[0.125, -100.375] -> v0=[0.70710678, -0.70710678] v2=[0.70710678, -0.70710678] +- 1e-6

v_rcp_f64 v[0:1], v[2:3]
v_rsq_f64 v[4:5], v[2:3]
v_sqrt_f64 v[6:7], v[2:3]
// run: v[2:3]=[2.0, 0.0] -> v[0:1]=[0.5, inf] v[4:5]=[0.7071067811865476, inf] v[6:7]=[1.4142135623730951, 0.0] +- 536870912ulp

v_rcp_f16 v0.l, v1.l
v_sqrt_f16 v2.l, v1.l
v_rsq_f16 v3.l, v1.l
v_log_f16 v4.l, v1.l
v_exp_f16 v5.l, v1.l
v_sin_f16 v6.l, v1.l
v_cos_f16 v7.l, v1.l
// run: v1=0.25h -> v0=4.0h v2=0.5h v3=2.0h v4=-2.0h v5=1.1892h v6=1.0h v7=0.0h
