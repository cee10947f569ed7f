// Macros that repeat `each(name, value)` for distinct names, to give a region many captures.
#define TIMES_4(each, name, base)                                                                  \
  each(name##a, base) each(name##b, base + 1) each(name##c, base + 2) each(name##d, base + 3)
#define TIMES_16(each, name, base)                                                                 \
  TIMES_4(each, name##a, base) TIMES_4(each, name##b, base + 4)                                    \
  TIMES_4(each, name##c, base + 8) TIMES_4(each, name##d, base + 12)

#define DECLARE(name, value) int name = seed + value;
#define MATCH(name, value) &&name == seed + value

// Two captures more than `repeat` names: `seed` and `right`.
#define REGION_CAPTURING(repeat)                                                                   \
  {                                                                                                \
    int right = 0;                                                                                 \
    repeat(DECLARE) PRAGMA(omp parallel num_threads(35)) if (seed repeat(MATCH))                   \
        ATOMIC_ADD(right, 1);                                                                      \
    CHECK_EQ(right, 35);                                                                           \
    regions++;                                                                                     \
  }
