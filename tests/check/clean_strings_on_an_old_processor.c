// Without AVX the C library reads round strings in other ways, none of which is the program's read.
// env: GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-AVX,-SSE4_2,-AVX_Fast_Unaligned_Load
// flags: -Xarch_host -fno-builtin
#include <assert.h>
#include <string.h>

int main(void) {
  for (int start = 60; start < 68; start++) {
    _Alignas(64) char bytes[192] = {0}, copy[16], *name = bytes + start;
    strcpy(name, "name");
#pragma omp target map(to : bytes)
    for (int i = 0; i < 192; i++)
      if (i < start || i > start + 4)
        bytes[i] = 1;
    assert(strlen(name) == 4 && strchr(name, 'z') == NULL && strcmp(name, "name") == 0);
    assert(strcpy(copy, name) && memcmp(copy, name, 5) == 0 && !memchr(name, 'z', 5));
    assert(strncmp(name, copy, 3) == 0 && strspn(name, "an") == 2 && strrchr(name, 'n') == name);
  }
}
