// Compilers fold offsets into the addresses of variables, which may then lie in a neighbour.
#include "check.h"

#define N 100

#pragma omp begin declare target
int first[N], second[N];
static int hidden[N], hidden_too[N];
int *end_of_first = first + N;
static int *volatile end_of_hidden = hidden + N;
char flag, next_flag;
static char hidden_flag, next_hidden_flag;
#pragma omp end declare target

#define FILL_AND_SUM(array, one)                                                                   \
  do {                                                                                             \
    for (int *p = array; p != array + N; p++)                                                      \
      *p = one;                                                                                    \
    int sum = 0;                                                                                   \
    for (int *p = array + N; p != array;)                                                          \
      sum += *--p;                                                                                 \
    for (long i = one; i <= N * one; i++)                                                          \
      sum += array[i - 1];                                                                         \
    for (long i = 3000; i < 3000 + N * one; i++)                                                   \
      sum += array[i - 3000];                                                                      \
    CHECK_EQ(sum, 3 * N);                                                                          \
  } while (0)

int main(int one, char **argv) {
#pragma omp target
  {
    FILL_AND_SUM(first, one);
    FILL_AND_SUM(second, one);
    FILL_AND_SUM(hidden, one);
    FILL_AND_SUM(hidden_too, one);
    CHECK_EQ(end_of_first - first, N);
    CHECK_EQ(end_of_hidden[-one], 1);
    // An atomic on a byte uses the word around it.
#pragma omp parallel num_threads(40)
    {
      ATOMIC_ADD(flag, 1);
      ATOMIC_ADD(next_flag, 2);
      ATOMIC_ADD(hidden_flag, 3);
      ATOMIC_ADD(next_hidden_flag, 1);
    }
    CHECK(flag == 40 && next_flag == 80 && hidden_flag == 120 && next_hidden_flag == 40);
  }
  return finish();
}
