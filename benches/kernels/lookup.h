// The work of one table look-up, shared by the OpenMP kernel, its twin and the check.
#pragma once

#ifndef DEVICE
#define DEVICE
#endif

enum { ENTRIES = 1024, CHANNELS = 16, PROBES = 4 };

// Blends neighbouring rows of `table` at a few scattered places, with a sum live for each channel.
DEVICE static inline double look_up(const double *table, unsigned key) {
  double sums[CHANNELS] = {0};
#pragma unroll 1
  for (int probe = 0; probe < PROBES; probe++) {
    key = key * 1664525u + 1013904223u;
    const double *row = table + (key >> 8) % (ENTRIES - 1) * CHANNELS;
    double weight = (key >> 28) / 16.0;
#pragma unroll
    for (int c = 0; c < CHANNELS; c++)
      sums[c] += row[c] + weight * (row[CHANNELS + c] - row[c]);
  }
  double result = 0;
#pragma unroll
  for (int c = 0; c < CHANNELS; c++)
    result += sums[c] * sums[CHANNELS - 1 - c];
  return result;
}
