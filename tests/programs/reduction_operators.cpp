// Every reduction operator works on values of every width, in a team and across teams.
#include "check.h"

enum { N = 333 };

#define REDUCE(construct)                                                                          \
  PRAGMA(omp construct reduction(+ : tiny) reduction(+ : sum) reduction(* : product)               \
             reduction(& : all_bits) reduction(| : any_bits) reduction(^ : parity)                 \
                 reduction(&& : all) reduction(|| : any) reduction(min : least)                    \
                     reduction(max : most))                                                        \
  for (int i = 0; i < N; i++) {                                                                    \
    tiny += i;                                                                                     \
    sum += i * 0.25;                                                                               \
    product *= 2ul * i + 1;                                                                        \
    all_bits &= ~(1 << i % 13);                                                                    \
    any_bits |= 1L << i % 50;                                                                      \
    parity ^= i * 2654435761u;                                                                     \
    all = all && i != 200;                                                                         \
    any = any || i == N - 1;                                                                       \
    least = (i - 100) * (i - 100) + 3 < least ? (i - 100) * (i - 100) + 3 : least;                 \
    most = i % 97 > most ? i % 97 : most;                                                          \
  }

#define DIGEST_OF(name, construct)                                                                 \
  static void name(long *digest) {                                                                 \
    unsigned char tiny = 1;                                                                        \
    double sum = 2;                                                                                \
    unsigned long product = 3;                                                                     \
    unsigned short all_bits = 0xffff;                                                              \
    long any_bits = 1L << 60;                                                                      \
    unsigned parity = 5;                                                                           \
    bool all = true, any = false;                                                                  \
    float least = 1e6;                                                                             \
    signed char most = -7;                                                                         \
    REDUCE(construct)                                                                              \
    const long values[] = {tiny,   long(4 * sum), long(product), all_bits,    any_bits,            \
                           parity, all,           any,           long(least), most};               \
    for (int i = 0; i < LENGTH(values); i++)                                                       \
      digest[i] = values[i];                                                                       \
  }

DIGEST_OF(sequential, parallel for num_threads(1))
DIGEST_OF(in_a_team, target parallel for num_threads(77))
DIGEST_OF(in_teams, target teams distribute parallel for num_teams(5) thread_limit(35))
DIGEST_OF(across_teams, target teams distribute num_teams(40))

int main() {
  long want[10], got[3][10];
  sequential(want);
  in_a_team(got[0]);
  in_teams(got[1]);
  across_teams(got[2]);
  for (int i = 0; i < LENGTH(want); i++) {
    CHECK_EQ(got[0][i], want[i]);
    CHECK_EQ(got[1][i], want[i]);
    CHECK_EQ(got[2][i], want[i]);
  }
  return finish();
}
