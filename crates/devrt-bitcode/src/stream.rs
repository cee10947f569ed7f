//! LLVM's bitstream container: blocks, records and abbreviations.
//!
//! Reading returns `None` for anything malformed. Positions are in bits from the start of the file.

use std::iter;
use std::ops::Range;

pub const MAGIC: &[u8] = b"BC\xC0\xDE";

pub const MODULE: u64 = 8;
pub const ATTRIBUTE_GROUPS: u64 = 10;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;

const LETTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

#[derive(Clone, Debug)]
pub struct Block {
    pub id: u64,
    /// The width of the code that starts each entry.
    pub width: u32,
    /// In bytes. The word before it holds its length in words.
    pub body: Range<usize>,
}

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    /// Of the operand that follows.
    Array,
    Letter,
    Blob,
}

pub type Abbreviation = Vec<Operand>;

#[derive(Debug, Default)]
pub struct Record {
    /// The record's code, then its operands.
    pub values: Vec<u64>,
    /// The bits of the last scalar operand of an abbreviated record.
    pub last: Range<usize>,
    pub blob: Range<usize>,
}

#[derive(Debug)]
pub enum Content {
    Block(Block),
    Abbreviation(Abbreviation),
    Record(Record),
}

/// One of the things that a block holds.
#[derive(Debug)]
pub struct Entry {
    pub content: Content,
    pub bits: Range<usize>,
}

impl Entry {
    pub fn record(&self) -> Option<&Record> {
        match &self.content {
            Content::Record(record) => Some(record),
            _ => None,
        }
    }
}

/// The first block of this kind at the top of a bitcode file.
pub fn top_block(file: &[u8], id: u64) -> Option<Block> {
    file.starts_with(MAGIC).then_some(())?;
    let mut reader = Reader { file, bit: 32 };
    iter::from_fn(|| (reader.fixed(2)? == ENTER_BLOCK).then(|| reader.block())?)
        .find(|block| block.id == id)
}

/// The first block of this kind among `entries`.
pub fn inner_block(entries: &[Entry], id: u64) -> Option<&Block> {
    entries.iter().find_map(|entry| match &entry.content {
        Content::Block(block) if block.id == id => Some(block),
        _ => None,
    })
}

/// What `block` holds. `inherited` are its abbreviations from BLOCKINFO.
pub fn entries(file: &[u8], block: &Block, inherited: &[Abbreviation]) -> Option<Vec<Entry>> {
    let mut reader = Reader {
        file: file.get(..block.body.end)?,
        bit: block.body.start * 8,
    };
    let mut abbreviations = inherited.to_vec();
    let mut entries = Vec::new();
    loop {
        let start = reader.bit;
        let content = match reader.fixed(block.width)? {
            END_BLOCK => return Some(entries),
            ENTER_BLOCK => Content::Block(reader.block()?),
            DEFINE_ABBREVIATION => {
                let abbreviation = reader.abbreviation()?;
                abbreviations.push(abbreviation.clone());
                Content::Abbreviation(abbreviation)
            }
            UNABBREVIATED => Content::Record(reader.plain_record()?),
            code => Content::Record(reader.record(abbreviations.get(code as usize - 4)?)?),
        };
        let bits = start..reader.bit;
        entries.push(Entry { content, bits });
    }
}

struct Reader<'a> {
    file: &'a [u8],
    bit: usize,
}

impl Reader<'_> {
    fn fixed(&mut self, width: u32) -> Option<u64> {
        let mut value = 0;
        for place in 0..width {
            let bit = self.file.get(self.bit / 8)? >> (self.bit % 8) & 1;
            value |= u64::from(bit).checked_shl(place)?;
            self.bit += 1;
        }
        Some(value)
    }

    /// Chunks of `width` bits, of which the top one says that another follows.
    fn variable(&mut self, width: u32) -> Option<u64> {
        let (mut value, mut place) = (0, 0);
        loop {
            value |= self.fixed(width.checked_sub(1)?)?.checked_shl(place)?;
            if self.fixed(1)? == 0 {
                return Some(value);
            }
            place += width - 1;
        }
    }

    /// A number of things to come, which the rest of the file could hold.
    fn count(&mut self, width: u32) -> Option<usize> {
        usize::try_from(self.variable(width)?)
            .ok()
            .filter(|&count| count <= self.file.len() * 8)
    }

    /// Steps over `length` bytes that start and end on a word.
    fn words(&mut self, length: usize) -> Option<Range<usize>> {
        let start = self.bit.next_multiple_of(32) / 8;
        self.bit = (start + length).next_multiple_of(4) * 8;
        (start + length <= self.file.len()).then_some(start..start + length)
    }

    fn block(&mut self) -> Option<Block> {
        let id = self.variable(8)?;
        let width = self.variable(4)?.try_into().ok()?;
        self.words(0)?;
        let length = self.fixed(32)? as usize * 4;
        let body = self.words(length)?;
        Some(Block { id, width, body })
    }

    fn abbreviation(&mut self) -> Option<Abbreviation> {
        // LLVM's are far shorter. A long one of literals would make records cost more than their bits.
        (0..self.count(5).filter(|&count| count <= 64)?)
            .map(|_| {
                if self.fixed(1)? == 1 {
                    return Some(Operand::Literal(self.variable(8)?));
                }
                Some(match self.fixed(3)? {
                    1 => Operand::Fixed(self.variable(5)?.try_into().ok()?),
                    2 => Operand::Variable(self.variable(5)?.try_into().ok()?),
                    3 => Operand::Array,
                    4 => Operand::Letter,
                    5 => Operand::Blob,
                    _ => return None,
                })
            })
            .collect()
    }

    fn plain_record(&mut self) -> Option<Record> {
        let mut record = Record::default();
        record.values.push(self.variable(6)?);
        for _ in 0..self.count(6)? {
            record.values.push(self.variable(6)?);
        }
        Some(record)
    }

    fn record(&mut self, abbreviation: &[Operand]) -> Option<Record> {
        let mut record = Record::default();
        let mut operands = abbreviation.iter().copied();
        while let Some(operand) = operands.next() {
            match operand {
                Operand::Array => {
                    // Each element must use up input, or a damaged length could fill memory.
                    let element = operands.next().filter(|element| {
                        !matches!(element, Operand::Literal(_) | Operand::Fixed(0))
                    })?;
                    for _ in 0..self.count(6)? {
                        record.values.push(self.scalar(element)?);
                    }
                }
                Operand::Blob => {
                    let length = self.count(6)?;
                    record.blob = self.words(length)?;
                }
                scalar => {
                    let start = self.bit;
                    record.values.push(self.scalar(scalar)?);
                    record.last = start..self.bit;
                }
            }
        }
        Some(record)
    }

    fn scalar(&mut self, operand: Operand) -> Option<u64> {
        match operand {
            Operand::Literal(value) => Some(value),
            Operand::Fixed(width) => self.fixed(width),
            Operand::Variable(width) => self.variable(width),
            Operand::Letter => Some(LETTERS[self.fixed(6)? as usize].into()),
            Operand::Array | Operand::Blob => None,
        }
    }
}

/// Writes the body of one block.
#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
    bit: usize,
}

impl Writer {
    pub fn copy(&mut self, file: &[u8], bits: Range<usize>) {
        for bit in bits {
            self.fixed(u64::from(file[bit / 8] >> (bit % 8) & 1), 1);
        }
    }

    pub fn variable(&mut self, mut value: u64, width: u32) {
        loop {
            self.fixed(value, width - 1);
            value >>= width - 1;
            self.fixed(u64::from(value != 0), 1);
            if value == 0 {
                return;
            }
        }
    }

    pub fn plain_record(&mut self, block: &Block, code: u64, operands: &[u64]) {
        self.fixed(UNABBREVIATED, block.width);
        for &value in [code, operands.len() as u64].iter().chain(operands) {
            self.variable(value, 6);
        }
    }

    pub fn end(mut self, block: &Block) -> Vec<u8> {
        self.fixed(END_BLOCK, block.width);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.bytes
    }

    fn fixed(&mut self, value: u64, width: u32) {
        let end = self.bit + width as usize;
        self.bytes.resize(end.div_ceil(8), 0);
        overwrite(&mut self.bytes, self.bit..end, value);
        self.bit = end;
    }
}

/// Replaces a field of at most 64 bits.
pub fn overwrite(bytes: &mut [u8], bits: Range<usize>, value: u64) {
    for (place, bit) in bits.enumerate() {
        let byte = &mut bytes[bit / 8];
        *byte = *byte & !(1 << (bit % 8)) | u8::from(value >> place & 1 == 1) << (bit % 8);
    }
}
