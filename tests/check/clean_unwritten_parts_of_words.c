// Bit fields and atomics on single bytes read the unwritten bits around them, and put them back.
struct Flags {
  unsigned low : 3, unused : 9, middle : 5, spare : 11, high : 4;
};

int main(void) {
  struct Flags flags[64], copies[64];
  unsigned words[64], masks[1] = {0xff00};
  _Alignas(4) unsigned char bytes[16];
  _Alignas(4) short halves[2];
#pragma omp target data map(from: flags, copies, words, bytes, halves)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 64; i++) {
      flags[i].low = i, flags[i].high = 1, flags[i].middle = i;
      words[i] = (words[i] & ~masks[0]) | (i * 256 & masks[0]);
    }
#pragma omp target
    bytes[1] = bytes[6] = bytes[8] = bytes[15] = halves[1] = 0;
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 64; i++) {
      flags[i].high++, flags[i].middle ^= 1;
      if (flags[i].low == 2 && flags[i].high < 5 && (words[i] & masks[0]) > 256)
        flags[i].middle += 3;
      copies[i] = flags[i];
#pragma omp atomic
      bytes[1] += 2;
#pragma omp atomic
      bytes[6] |= i;
#pragma omp atomic compare
      if (bytes[8] < (unsigned char)i) { bytes[8] = (unsigned char)i; }
#pragma omp atomic compare
      if (bytes[15] == 0) { bytes[15] = 9; }
#pragma omp atomic
      halves[1] -= 1;
    }
  }
  return !(copies[2].middle == 6 && bytes[1] == 128 && bytes[6] == 63 && bytes[8] == 63 &&
           bytes[15] == 9 && halves[1] == -64);
}
