//! Finds the strings among the arguments of a `printf`, which the host cannot read for itself.

/// Where the promoted arguments lie.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Layout {
    /// Each at a multiple of its size.
    Aligned,
    /// With no gaps, as in AMD's `va_list`.
    Packed,
}

#[derive(Clone, Copy)]
pub struct Message {
    pub(super) format: *const u8,
    pub(super) arguments: *const u8,
    pub(super) layout: Layout,
}

impl Message {
    /// # Safety
    /// `format` is a C string whose conversions match `arguments`, and both outlive the result.
    pub unsafe fn new(format: *const u8, arguments: *const u8, layout: Layout) -> Self {
        Self {
            format,
            arguments,
            layout,
        }
    }

    /// Null ones do not count.
    pub fn string_count(self) -> u32 {
        let (mut cursor, mut count) = (Cursor::new(self), 0);
        while let Some((string, _)) = cursor.next_string() {
            count += u32::from(!string.is_null());
        }
        count
    }

    /// How much of one of its strings is printed. With a precision, it need not have an end.
    pub fn bytes_needed_of(self, wanted: *const u8) -> usize {
        let (mut cursor, mut most) = (Cursor::new(self), 0);
        while let Some((string, precision)) = cursor.next_string() {
            if string == wanted && !string.is_null() {
                most = most.max(precision);
            }
        }
        length(wanted, most)
    }
}

/// The length of a C string, or `most` if that is less.
pub fn length(string: *const u8, most: usize) -> usize {
    let mut length = 0;
    // SAFETY: no byte behind the NUL is read. A plain read would become a call of `strnlen`.
    while length < most && unsafe { string.add(length).read_volatile() } != 0 {
        length += 1;
    }
    length
}

struct Cursor {
    /// With what is left of the format.
    message: Message,
    offset: usize,
}

impl Cursor {
    fn new(message: Message) -> Self {
        Self { message, offset: 0 }
    }

    /// The next `%s`, and its precision.
    #[inline(never)]
    fn next_string(&mut self) -> Option<(*const u8, usize)> {
        loop {
            while self.byte()? != b'%' {}
            let (mut precision, mut has_precision, mut is_long) = (usize::MAX, false, false);
            loop {
                match self.byte()? {
                    b'.' => (precision, has_precision) = (0, true),
                    digit @ b'0'..=b'9' if has_precision => {
                        precision = precision.min(1 << 32) * 10 + usize::from(digit - b'0');
                    }
                    b'*' => {
                        let number = self.argument(false) as i32;
                        if has_precision {
                            precision = usize::try_from(number).unwrap_or(usize::MAX);
                        }
                    }
                    b'0'..=b'9' | b'-' | b'+' | b' ' | b'#' | b'h' => {}
                    b'l' | b'L' | b'j' | b'z' | b't' => is_long = true,
                    b's' => return Some((self.argument(true) as *const u8, precision)),
                    letter => {
                        match letter {
                            b'c' => self.argument(false),
                            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'b' | b'B' => {
                                self.argument(is_long)
                            }
                            b'a' | b'A' | b'e'..=b'g' | b'E'..=b'G' | b'p' => self.argument(true),
                            _ => 0,
                        };
                        break;
                    }
                }
            }
        }
    }

    fn byte(&mut self) -> Option<u8> {
        // SAFETY: the cursor never passes the format's NUL.
        let byte = Some(unsafe { *self.message.format }).filter(|&byte| byte != 0)?;
        self.message.format = self.message.format.wrapping_add(1);
        Some(byte)
    }

    fn argument(&mut self, is_wide: bool) -> u64 {
        if !is_wide {
            return self.word();
        }
        if self.message.layout == Layout::Aligned {
            self.offset = self.offset.next_multiple_of(size_of::<u64>());
        }
        self.word() | self.word() << 32
    }

    fn word(&mut self) -> u64 {
        let word = self.message.arguments.wrapping_add(self.offset);
        self.offset += size_of::<u32>();
        // SAFETY: the format says that it is there, and either layout aligns it.
        unsafe { *word.cast::<u32>() }.into()
    }
}

#[cfg(test)]
mod tests {
    use core::ffi::CStr;

    use super::*;

    fn message(format: &CStr, words: &[u32], layout: Layout) -> Message {
        // SAFETY: each test passes the arguments that its format takes, and keeps them.
        unsafe { Message::new(format.as_ptr().cast(), words.as_ptr().cast(), layout) }
    }

    fn halves(string: *const u8) -> [u32; 2] {
        let address = string.expose_provenance() as u64;
        [address as u32, (address >> 32) as u32]
    }

    #[test]
    fn strings_are_found_in_both_layouts() {
        let (format, text) = (c"%%s %-5hd %s %*c %8.3lf%s%", c"seven b".as_ptr().cast());
        let [low, high] = halves(text);
        let packed = [1, low, high, 2, 3, 4, 4, 0, 0];
        let aligned = [1, 0, low, high, 2, 3, 4, 4, 0, 0];
        for (words, layout) in [(&packed[..], Layout::Packed), (&aligned, Layout::Aligned)] {
            let message = message(format, words, layout);
            assert_eq!(message.string_count(), 1);
            assert_eq!(message.bytes_needed_of(text), 7);
        }
    }

    #[test]
    fn no_more_of_a_string_is_read_than_is_printed() {
        let text = c"abcdefghijklmnop".as_ptr().cast();
        let [low, high] = halves(text);
        let needed =
            |format, words: &[u32]| message(format, words, Layout::Packed).bytes_needed_of(text);
        assert_eq!(needed(c"%20.12s", &[low, high]), 12);
        assert_eq!(needed(c"%.s", &[low, high]), 0);
        assert_eq!(needed(c"%*.*s", &[9, 3, low, high]), 3);
        assert_eq!(needed(c"%.*s", &[u32::MAX, low, high]), 16);
        assert_eq!(needed(c"%.5s %.2s", &[low, high, low, high]), 5);
    }
}
