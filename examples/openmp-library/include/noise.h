// Random numbers without state, so that any thread can draw any of them.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#pragma omp begin declare target
// The number at `index` in the sequence `seed`, from 0 up to but not including 1.
double noise_uniform(unsigned long seed, unsigned long index);
#pragma omp end declare target

#ifdef __cplusplus
}
#endif
