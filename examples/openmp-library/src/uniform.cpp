#include "noise.h"

extern "C" {
#include "hash.h"
}

#pragma omp begin declare target
double noise_uniform(unsigned long seed, unsigned long index) {
  constexpr int fraction_bits = 53;
  const auto bits = noise_hash(noise_hash(seed + 1) + index);
  return static_cast<double>(bits >> (64 - fraction_bits)) / (1UL << fraction_bits);
}
#pragma omp end declare target
