// What stable Rust cannot say: a GPU's instructions, variadic functions, and complex numbers, which
// each vendor passes in its own way. Only pointers, doubles and integers of 32 bits or more cross to
// Rust, which is compiled with the host's calling convention.

#define PRIMITIVE __attribute__((always_inline))
#define WEAK __attribute__((weak))

void *malloc(__SIZE_TYPE__ size);
// On both GPUs a `va_list` is a pointer to the promoted arguments, which is what this takes.
int vprintf(const char *format, void *arguments);
// On AMD a mere call of `vprintf` has the host poll for text, so the runtime is told instead.
void __devrt_report(const char *format, void *arguments);

// `src/gpu.rs` declares these.

PRIMITIVE double __devrt_libc_sqrt(double x) { return __builtin_sqrt(x); }
PRIMITIVE double __devrt_libc_fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
PRIMITIVE void *__devrt_libc_malloc(__SIZE_TYPE__ size) { return malloc(size); }
PRIMITIVE void __devrt_libc_forbid_spmd_conversion(void) { __asm__ volatile(""); }

#ifdef __NVPTX__
PRIMITIVE void __devrt_libc_print_and_trap(const char *format, void *arguments) {
  vprintf(format, arguments);
  __builtin_trap();
}
PRIMITIVE unsigned __devrt_libc_team(void) { return __nvvm_read_ptx_sreg_ctaid_x(); }
PRIMITIVE unsigned __devrt_libc_thread(void) { return __nvvm_read_ptx_sreg_tid_x(); }

// NVIDIA's assembler keeps a module's PTX, which the emulator runs, only if some function in it has
// line tables. Those from Rust have none.
__attribute__((used, weak)) void __devrt_libc_line_tables(void) {}
#else
// For gfx11, LLVM 22 may crash on a trap that is not at the end of its function.
__attribute__((noinline)) void __devrt_libc_print_and_trap(const char *format, void *arguments) {
  __devrt_report(format, arguments);
  __builtin_trap();
}
PRIMITIVE unsigned __devrt_libc_team(void) { return __builtin_amdgcn_workgroup_id_x(); }
PRIMITIVE unsigned __devrt_libc_thread(void) { return __builtin_amdgcn_workitem_id_x(); }
#endif

// Variadic functions.

// The level asks for a check of `%n`, which a GPU's `printf` does not have. AMD's two are beside its
// `printf`.
#ifdef __NVPTX__
WEAK int __vprintf_chk(int level, const char *format, void *arguments) { return vprintf(format, arguments); }

WEAK int __printf_chk(int level, const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  int printed = vprintf(format, arguments);
  __builtin_va_end(arguments);
  return printed;
}
#endif

_Noreturn void __devrt_libc_out_of_range(const char *format, void *arguments);

// std::__throw_out_of_range_fmt
WEAK _Noreturn void _ZSt24__throw_out_of_range_fmtPKcz(const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  __devrt_libc_out_of_range(format, arguments);
}

// Complex numbers. The `float` functions work in `double` and round once.

typedef double _Complex wide;
typedef float _Complex narrow;

#define TO_REAL(name)                                                                              \
  double __devrt_libc_##name(double re, double im);                                                \
  WEAK double name(wide z) { return __devrt_libc_##name(__real__ z, __imag__ z); }                 \
  WEAK float name##f(narrow z) { return __devrt_libc_##name(__real__ z, __imag__ z); }

#define RETURN_COMPLEX(name, ...)                                                                  \
  wide result;                                                                                     \
  __devrt_libc_##name(&result, __VA_ARGS__);                                                       \
  return result

#define TO_COMPLEX(name)                                                                           \
  void __devrt_libc_##name(wide *result, double re, double im);                                    \
  WEAK wide name(wide z) { RETURN_COMPLEX(name, __real__ z, __imag__ z); }                         \
  WEAK narrow name##f(narrow z) { RETURN_COMPLEX(name, __real__ z, __imag__ z); }

TO_REAL(cabs) TO_REAL(carg) TO_REAL(creal) TO_REAL(cimag)
TO_COMPLEX(conj) TO_COMPLEX(cproj) TO_COMPLEX(csqrt)
TO_COMPLEX(cexp) TO_COMPLEX(clog) TO_COMPLEX(clog10)
TO_COMPLEX(csin) TO_COMPLEX(ccos) TO_COMPLEX(ctan)
TO_COMPLEX(csinh) TO_COMPLEX(ccosh) TO_COMPLEX(ctanh)
TO_COMPLEX(casin) TO_COMPLEX(cacos) TO_COMPLEX(catan)
TO_COMPLEX(casinh) TO_COMPLEX(cacosh) TO_COMPLEX(catanh)

void __devrt_libc_cpow(wide *result, double a, double b, double c, double d);
void __devrt_libc_multiply(wide *result, double a, double b, double c, double d);
void __devrt_libc_divide(wide *result, double a, double b, double c, double d);

WEAK wide cpow(wide z, wide w) { RETURN_COMPLEX(cpow, __real__ z, __imag__ z, __real__ w, __imag__ w); }
WEAK narrow cpowf(narrow z, narrow w) { RETURN_COMPLEX(cpow, __real__ z, __imag__ z, __real__ w, __imag__ w); }

// Clang calls these for `*` and `/`.
WEAK wide __muldc3(double a, double b, double c, double d) { RETURN_COMPLEX(multiply, a, b, c, d); }
WEAK narrow __mulsc3(float a, float b, float c, float d) { RETURN_COMPLEX(multiply, a, b, c, d); }
WEAK wide __divdc3(double a, double b, double c, double d) { RETURN_COMPLEX(divide, a, b, c, d); }
WEAK narrow __divsc3(float a, float b, float c, float d) { RETURN_COMPLEX(divide, a, b, c, d); }

// Once a program includes <complex.h>, clang brings its own four of those. Before version 22 they
// call AMD's maths library, which a machine without ROCm does not have.
#if defined(__AMDGPU__) && __clang_major__ < 22
#define FOR_CLANGS_HELPERS(T, bits, F)                                                             \
  WEAK int __ocml_isnan_f##bits(T x) { return __builtin_isnan(x); }                                \
  WEAK int __ocml_isinf_f##bits(T x) { return __builtin_isinf(x); }                                \
  WEAK int __ocml_isfinite_f##bits(T x) { return __builtin_isfinite(x); }                          \
  WEAK T __ocml_fabs_f##bits(T x) { return __builtin_fabs##F(x); }                                 \
  WEAK T __ocml_fmax_f##bits(T x, T y) { return __builtin_fmax##F(x, y); }                         \
  WEAK T __ocml_copysign_f##bits(T x, T y) { return __builtin_copysign##F(x, y); }                 \
  WEAK T __ocml_scalbn_f##bits(T x, int exponent) { return __builtin_ldexp##F(x, exponent); }      \
  WEAK T __ocml_logb_f##bits(T x) {                                                                \
    int exponent;                                                                                  \
    __builtin_frexp##F(x, &exponent);                                                              \
    return x == 0 ? -__builtin_inf() : __builtin_isfinite(x) ? exponent - 1 : x * x;               \
  }
FOR_CLANGS_HELPERS(double, 64, )
FOR_CLANGS_HELPERS(float, 32, f)
#endif
