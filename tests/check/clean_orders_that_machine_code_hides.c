// AMD's code shows no order for most of these: flags in a team's own memory, atomics of a team's
// scope, stores that release, and the barriers of a team that is smaller than a wave.
// vendor: amd
// seed: none 1 2
// flags: -fopenmp-version=52
#include <omp.h>
enum { LINKS = 3, WAVE = 64, FEW = 20 };

#pragma omp begin declare target
static void pass_on(int me, int *values, int *flags) {
  for (int go = me == 0; !go;) {
    if (me % 2) {
#pragma omp atomic read acquire
      go = flags[me - 1];
    } else {
#pragma omp atomic read
      go = flags[me - 1];
#pragma omp flush
    }
  }
  values[me] = 1;
  for (int earlier = 0; earlier < me; earlier++)
    values[me] += values[earlier];
  if (me % 3) {
#pragma omp atomic write release
    flags[me] = 1;
  } else {
#pragma omp flush
#pragma omp atomic
    flags[me]++;
  }
}
#pragma omp end declare target

static int along_chains(void) {
  int values[3][LINKS] = {0}, flags[2][LINKS] = {0};
#pragma omp target parallel num_threads(LINKS * WAVE) map(values, flags)
  if (omp_get_thread_num() % WAVE == 0)
    pass_on(omp_get_thread_num() / WAVE, values[0], flags[0]);
#pragma omp target teams num_teams(LINKS) map(values, flags)
#pragma omp parallel num_threads(1)
  pass_on(omp_get_team_num(), values[1], flags[1]);
#pragma omp target map(values)
  {
    int own_flags[LINKS] = {0};
#pragma omp parallel num_threads(LINKS * WAVE)
    if (omp_get_thread_num() % WAVE == 0)
      pass_on(omp_get_thread_num() / WAVE, values[2], own_flags);
  }
  return values[0][LINKS - 1] == 4 && values[1][LINKS - 1] == 4 && values[2][LINKS - 1] == 4;
}

static int at_the_scope_of_a_team(void) {
  int letter = 0, is_sent = 0, copy = 0;
#pragma omp target parallel num_threads(2 * WAVE) map(letter, is_sent, copy)
  if (omp_get_thread_num() == WAVE) {
    letter = 5;
    __scoped_atomic_store_n(&is_sent, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_WRKGRP);
  } else if (omp_get_thread_num() == 0) {
    while (!__scoped_atomic_load_n(&is_sent, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP))
      ;
    copy = letter;
  }
  return copy == 5;
}

static int by_many_writers(void) {
  int found = 0;
#pragma omp target teams distribute parallel for map(found)
  for (int i = 0; i < 1000; i++) {
#pragma omp atomic write
    found = i + 1;
  }
  return found != 0;
}

static int within_one_wave(int threads) {
  int ring[2][FEW], next[2][FEW];
#pragma omp target map(from : ring, next)
#pragma omp parallel num_threads(threads)
  {
    int me = omp_get_thread_num();
    ring[0][me] = me;
#pragma omp barrier
    next[0][me] = ring[0][(me + 1) % FEW];
  }
#pragma omp target parallel num_threads(FEW) map(ring, next)
  {
    int me = omp_get_thread_num();
    ring[1][me] = me;
#pragma omp barrier
    next[1][me] = ring[1][(me + 1) % FEW];
  }
  return next[0][3] == 4 && next[1][3] == 4;
}

// Each thread moves 16 bytes at once, from an address that is no multiple of 16.
static int off_alignment(void) {
  struct Four { int parts[4]; };
  struct { int first; struct Four rest[256]; } all = {0};
#pragma omp target parallel for map(all)
  for (int i = 0; i < 256; i++)
    all.rest[i] = (struct Four){{i, i, i, i}};
  return all.rest[255].parts[3] == 255;
}

int main(void) {
  return !(along_chains() & at_the_scope_of_a_team() & by_many_writers() & within_one_wave(FEW) &
           off_alignment());
}
