// Stable Rust cannot define a variadic function. On both GPUs a `va_list` is a pointer to the
// promoted arguments, which is just what `vprintf` takes.
int vprintf(const char *format, void *arguments);

__attribute__((weak)) int printf(const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  int printed = vprintf(format, arguments);
  __builtin_va_end(arguments);
  return printed;
}

// What `_FORTIFY_SOURCE` calls. NVIDIA's are in the device library, where they would make every
// program on AMD that uses it print. The level asks for a check of `%n`, which is never converted.
#ifdef __AMDGPU__
__attribute__((weak)) int __vprintf_chk(int level, const char *format, void *arguments) {
  return vprintf(format, arguments);
}

__attribute__((weak)) int __printf_chk(int level, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  int printed = vprintf(format, arguments);
  __builtin_va_end(arguments);
  return printed;
}
#endif
