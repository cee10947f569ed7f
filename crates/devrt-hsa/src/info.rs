//! The answer to a `get_info` call, as the bytes of whichever C type its attribute has.

pub struct Info(pub Vec<u8>);

macro_rules! from_numbers {
    ($($number:ty),*) => {$(
        impl From<$number> for Info {
            fn from(number: $number) -> Self {
                [number].into()
            }
        }

        impl<const COUNT: usize> From<[$number; COUNT]> for Info {
            fn from(numbers: [$number; COUNT]) -> Self {
                Self(numbers.into_iter().flat_map(<$number>::to_ne_bytes).collect())
            }
        }
    )*};
}
from_numbers!(u16, u32, u64);

impl From<bool> for Info {
    fn from(flag: bool) -> Self {
        Self(vec![flag.into()])
    }
}

/// As a C string.
impl From<&str> for Info {
    fn from(text: &str) -> Self {
        Self(text.bytes().chain([0]).collect())
    }
}
