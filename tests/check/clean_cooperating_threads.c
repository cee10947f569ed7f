// Threads and teams that cooperate through barriers, `critical`, atomics and flags.
// since: 22
#include <omp.h>

enum { THREADS = 64, TEAMS = 4, N = THREADS * TEAMS, BINS = 8 };

static int in[N];

static int prefix_sums(void) {
  int out[N];
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(to : in) map(from : out)
  {
    int tile[THREADS], first = omp_get_team_num() * THREADS, left;
#pragma omp parallel num_threads(THREADS) private(left)
    {
      int me = omp_get_thread_num();
      tile[me] = in[first + me];
      for (int stride = 1; stride < THREADS; stride *= 2) {
#pragma omp barrier
        left = me >= stride ? tile[me - stride] : 0;
#pragma omp barrier
        tile[me] += left;
      }
      out[first + me] = tile[me];
    }
  }
  int is_right = 1;
  for (int i = 0; i < N; i++)
    is_right &= out[i] == in[i] + (i % THREADS ? out[i - 1] : 0);
  return is_right;
}

static int histogram(void) {
  int bins[BINS] = {0}, largest[TEAMS] = {0}, bin;
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(to : in) \
    map(tofrom : bins, largest)
  {
    int own[BINS], team = omp_get_team_num();
#pragma omp parallel
    {
#pragma omp for
      for (int b = 0; b < BINS; b++)
        own[b] = 0;
#pragma omp for private(bin)
      for (int i = team * THREADS; i < (team + 1) * THREADS; i++) {
        bin = in[i] % BINS;
#pragma omp atomic
        own[bin]++;
#pragma omp critical
        if (in[i] > largest[team])
          largest[team] = in[i];
      }
#pragma omp for
      for (int b = 0; b < BINS; b++) {
#pragma omp atomic
        bins[b] += own[b];
      }
    }
  }
  int is_right = largest[0] == 63;
  for (int b = 0; b < BINS; b++)
    is_right &= bins[b] == N / BINS;
  return is_right;
}

// The team that finishes last adds up what the others have left.
static int last_team_sums(void) {
  int partial[TEAMS], finished = 0, total = 0;
#pragma omp target teams num_teams(TEAMS) map(to : in, finished) map(alloc : partial) \
    map(tofrom : total)
#pragma omp parallel num_threads(1)
  {
    int team = omp_get_team_num(), sum = 0, before;
    for (int i = team; i < N; i += TEAMS)
      sum += in[i];
    partial[team] = sum;
#pragma omp flush
#pragma omp atomic capture
    before = finished++;
#pragma omp flush
    if (before == TEAMS - 1)
      for (int t = 0; t < TEAMS; t++)
        total += partial[t];
  }
  return total == TEAMS * 63 * 32;
}

static int messages(void) {
  int letter = 0, is_sent = 0, reply = 0, is_answered = 0, result = 0;
  // The two threads are in different waves, since lanes of one cannot wait for each other on AMD.
#pragma omp target parallel num_threads(2 * THREADS) map(from : result) \
    map(to : letter, is_sent, reply, is_answered)
  {
    int seen = 0;
    if (omp_get_thread_num() == 0) {
      letter = 20;
#pragma omp atomic write release
      is_sent = 1;
      while (!seen) {
#pragma omp atomic read seq_cst
        seen = is_answered;
      }
      result = reply;
    } else if (omp_get_thread_num() == 2 * THREADS - 1) {
      while (!seen) {
#pragma omp atomic read acquire
        seen = is_sent;
      }
      reply = letter + 1;
#pragma omp atomic write seq_cst
      is_answered = 1;
    }
  }
  return result == 21;
}

static int transposition(void) {
  int turned[16][16], row, column;
#pragma omp target teams distribute private(column) num_teams(TEAMS) map(to : in) map(from : turned)
  for (row = 0; row < 16; row++)
    for (column = 0; column < 16; column++)
      turned[column][row] = in[16 * row + column];
  int squares[N], scratch[2];
#pragma omp target parallel for private(scratch) map(to : in) map(from : squares)
  for (int i = 0; i < N; i++) {
    scratch[i % 2] = in[i], scratch[1 - i % 2] = in[i];
    squares[i] = scratch[0] * scratch[1];
  }
  int is_right = 1;
  for (int i = 0; i < N; i++)
    is_right &= turned[i % 16][i / 16] == in[i] && squares[i] == in[i] * in[i];
  return is_right;
}

int main(void) {
  for (int i = 0; i < N; i++)
    in[i] = i * 37 % 64;
  return !(prefix_sums() & histogram() & last_team_sums() & messages() & transposition());
}
