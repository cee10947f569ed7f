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
