//! The affinity format, with which a thread describes where it runs.

use crate::platform::Platform;
use crate::role::Role;
use crate::storage::Slot;

pub const MAX_FORMAT: usize = 255;
const DEFAULT_FORMAT: &[u8] = b"team %t of %T, level %L, thread %n of %N";

/// The short and long name of each field.
const FIELDS: [(u8, &[u8]); 10] = [
    (b't', b"team_num"),
    (b'T', b"num_teams"),
    (b'L', b"nesting_level"),
    (b'n', b"thread_num"),
    (b'N', b"num_threads"),
    (b'a', b"ancestor_tnum"),
    (b'H', b"host"),
    (b'P', b"process_id"),
    (b'i', b"native_thread_id"),
    (b'A', b"thread_affinity"),
];

#[repr(C)]
struct Format {
    /// Zero for the default, else one more than the length.
    end: Slot<usize>,
    text: Slot<[u8; MAX_FORMAT]>,
}

placed! {
    "common" static AFFINITY_FORMAT: Format;
}

pub fn format() -> &'static [u8] {
    AFFINITY_FORMAT
        .end
        .get()
        .checked_sub(1)
        .map_or(DEFAULT_FORMAT, |length| {
            // SAFETY: `set_format` wrote this many bytes.
            unsafe { core::slice::from_raw_parts(AFFINITY_FORMAT.text.address().cast(), length) }
        })
}

/// Keeps the first `MAX_FORMAT` bytes.
pub fn set_format(format: &[u8]) {
    let length = format.len().min(MAX_FORMAT);
    // SAFETY: both have at least this many bytes.
    unsafe {
        AFFINITY_FORMAT
            .text
            .address()
            .cast::<u8>()
            .copy_from(format.as_ptr(), length)
    };
    AFFINITY_FORMAT.end.set(length + 1);
}

/// Fills a buffer as `snprintf` does, counting what does not fit.
pub struct Output<'a> {
    buffer: &'a mut [u8],
    length: usize,
}

impl<'a> Output<'a> {
    pub fn new(buffer: &'a mut [u8]) -> Self {
        Self { buffer, length: 0 }
    }

    pub fn write(&mut self, text: &[u8]) {
        for &byte in text {
            if let Some(place) = self.buffer.get_mut(self.length) {
                *place = byte;
            }
            self.length += 1;
        }
    }

    fn repeat(&mut self, byte: u8, times: usize) {
        for _ in 0..times {
            self.write(&[byte]);
        }
    }

    /// Ends the text with a NUL, and returns its whole length.
    pub fn finish(self) -> usize {
        if let Some(last) = self.buffer.len().checked_sub(1) {
            self.buffer[last.min(self.length)] = 0;
        }
        self.length
    }
}

/// Replaces each `%[[[0].]size]type`. An empty format means the current one.
pub fn expand<P: Platform>(format: &[u8], output: &mut Output) {
    let mut rest = if format.is_empty() {
        self::format()
    } else {
        format
    };
    while let [byte, tail @ ..] = rest {
        rest = tail;
        if *byte != b'%' || skip(&mut rest, b'%') {
            output.write(&[*byte]);
            continue;
        }
        let (zeros, right) = (skip(&mut rest, b'0'), skip(&mut rest, b'.'));
        let mut width = 0;
        while let [digit @ b'0'..=b'9', tail @ ..] = rest {
            (width, rest) = ((10 * width + usize::from(digit - b'0')).min(1 << 16), tail);
        }
        let mut digits = [0; 10];
        let (sign, text): (&[u8], &[u8]) = match value::<P>(take_field(&mut rest)) {
            Some(number) => (
                if number < 0 { b"-" } else { b"" },
                decimal(number.unsigned_abs(), &mut digits),
            ),
            None => (b"", b"undefined"),
        };
        let padding = width.saturating_sub(sign.len() + text.len());
        output.repeat(b' ', if right && !zeros { padding } else { 0 });
        output.write(sign);
        output.repeat(b'0', if right && zeros { padding } else { 0 });
        output.write(text);
        output.repeat(b' ', if right { 0 } else { padding });
    }
}

fn skip(rest: &mut &[u8], wanted: u8) -> bool {
    let found = rest.first() == Some(&wanted);
    *rest = &rest[found.into()..];
    found
}

/// Returns the field's short name, or 0.
fn take_field(rest: &mut &[u8]) -> u8 {
    let is_long = skip(rest, b'{');
    let length = if is_long {
        rest.iter().take_while(|&&byte| byte != b'}').count()
    } else {
        rest.len().min(1)
    };
    let name = &rest[..length];
    *rest = &rest[length..];
    if !is_long {
        return name.first().copied().unwrap_or(0);
    }
    skip(rest, b'}');
    // Comparing the slices would call the host's `memcmp`.
    let is_named =
        |long: &[u8]| long.len() == length && (0..length).all(|index| long[index] == name[index]);
    FIELDS
        .iter()
        .find(|field| is_named(field.1))
        .map_or(0, |field| field.0)
}

fn value<P: Platform>(field: u8) -> Option<i32> {
    let role = Role::current::<P>();
    Some(match field {
        b't' => P::block_id() as i32,
        b'T' => P::grid_size() as i32,
        b'L' => role.level::<P>() as i32,
        b'n' => role.thread_number::<P>() as i32,
        b'N' => role.team_size::<P>() as i32,
        b'a' => role
            .ancestor::<P>(role.level::<P>() as i32 - 1)
            .map_or(-1, |ancestor| ancestor.rank as i32),
        b'i' => P::thread_id() as i32,
        _ => return None,
    })
}

fn decimal(mut number: u32, digits: &mut [u8; 10]) -> &[u8] {
    let mut start = digits.len();
    loop {
        start -= 1;
        digits[start] = b'0' + (number % 10) as u8;
        number /= 10;
        if number == 0 {
            return &digits[start..];
        }
    }
}
