//! The integer functions of `<stdlib.h>`. Clang's headers define them for NVIDIA, and for AMD only
//! beside `<math.h>`.

export! {
    fn abs(number: i32) -> u32 { number.unsigned_abs() }
    fn labs(number: i64) -> u64 { number.unsigned_abs() }
    fn llabs(number: i64) -> u64 { number.unsigned_abs() }
}
