// The two copies of a mapping may differ wherever no kernel reads the old value.
#include <omp.h>

struct Settings {
  int on_device, on_host;
};

int main(void) {
  int halves[64] = {0}, scratch[64] = {0}, sent[64] = {0}, same[4] = {3}, sum = 0;
  struct Settings settings = {1, 0};
#pragma omp target data map(to : halves, scratch, sent, same, settings)
  for (int step = 1; step < 4; step++) {
    for (int i = 0; i < 64; i++)
      halves[32 + i / 2] = scratch[i] = sent[i] = step;
    settings.on_host++, same[0] = 3;
    if (step == 1) {
#pragma omp target update to(sent)
    } else if (step == 2) {
#pragma omp target enter data map(always, to : sent)
#pragma omp target exit data map(release : sent)
    } else {
      int device = omp_get_default_device(), host = omp_get_initial_device();
      omp_target_memcpy(omp_get_mapped_ptr(sent, device), sent, sizeof sent, 0, 0, device, host);
    }
#pragma omp target parallel for
    for (int i = 0; i < 64; i++)
      scratch[i] = halves[i / 2] + settings.on_device;
#pragma omp target parallel for reduction(+ : sum)
    for (int i = 0; i < 64; i++)
      sum += scratch[i] + sent[i] + same[0];
  }
  return sum != 64 * (3 + 6 + 9);
}
