#include "hash.h"

#pragma omp begin declare target
unsigned long noise_hash(unsigned long bits) {
  for (int round = 0; round < NOISE_ROUNDS; round++)
    bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15;
  return bits ^ bits >> 32;
}
#pragma omp end declare target
