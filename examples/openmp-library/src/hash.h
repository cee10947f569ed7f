#pragma once

#pragma omp begin declare target
// Not in the manifest's exports, so on the device it is inlined and then dropped.
unsigned long noise_hash(unsigned long bits);
#pragma omp end declare target
