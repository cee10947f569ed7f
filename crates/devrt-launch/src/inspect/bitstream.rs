//! Reads the outer layer of LLVM bitcode: who wrote it, and for which target.
//!
//! LLVM's tools cannot be asked, since the file of most interest is the one too new for them.
//! This much of the format is the same in every release.

pub const MAGIC: &[u8] = b"BC\xc0\xde";

const MODULE_BLOCK: u64 = 8;
const ATTRIBUTE_GROUP_BLOCK: u64 = 10;
const IDENTIFICATION_BLOCK: u64 = 13;
const PRODUCER_RECORD: u64 = 1;
const TRIPLE_RECORD: u64 = 2;

#[derive(Debug, Default)]
pub struct Header {
    /// Such as `LLVM22.1.8`.
    pub producer: String,
    pub triple: String,
    /// The `target-cpu` of the first function that has one.
    pub cpu: Option<String>,
}

/// `None` if the bitcode is damaged.
pub fn header(bitcode: &[u8]) -> Option<Header> {
    let bytes = bitcode.strip_prefix(MAGIC)?;
    let mut cursor = Cursor { bytes, bit: 0 };
    let mut header = Header::default();
    // The identification comes first and the module second.
    for expected in [IDENTIFICATION_BLOCK, MODULE_BLOCK] {
        (cursor.fixed(2)? == ENTER_BLOCK && cursor.variable(8)? == expected).then_some(())?;
        read_block(&mut cursor, expected, &mut header)?;
    }
    Some(header)
}

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;

fn read_block(cursor: &mut Cursor, block: u64, header: &mut Header) -> Option<()> {
    let (width, _) = cursor.block_start()?;
    let mut abbreviations = Vec::new();
    loop {
        match cursor.fixed(width)? {
            END_BLOCK => {
                cursor.align();
                return Some(());
            }
            ENTER_BLOCK => match (block, cursor.variable(8)?) {
                (MODULE_BLOCK, inner @ ATTRIBUTE_GROUP_BLOCK) => read_block(cursor, inner, header)?,
                _ => {
                    let (_, bits) = cursor.block_start()?;
                    cursor.bit += bits;
                }
            },
            DEFINE_ABBREVIATION => abbreviations.push(cursor.abbreviation()?),
            PLAIN_RECORD => header.learn(block, &cursor.plain_record()?),
            id => header.learn(block, &cursor.record(abbreviations.get(id as usize - 4)?)?),
        }
    }
}

impl Header {
    fn learn(&mut self, block: u64, record: &[u64]) {
        let [code, fields @ ..] = record else { return };
        let text = || -> String { fields.iter().map(|&field| field as u8 as char).collect() };
        match (block, *code) {
            (IDENTIFICATION_BLOCK, PRODUCER_RECORD) => self.producer = text(),
            (MODULE_BLOCK, TRIPLE_RECORD) => self.triple = text(),
            (ATTRIBUTE_GROUP_BLOCK, _) if self.cpu.is_none() => {
                let attributes = text();
                let value = attributes.split("target-cpu\0").nth(1);
                self.cpu = value.and_then(|v| v.split('\0').next()).map(str::to_owned);
            }
            _ => {}
        }
    }
}

#[derive(Clone, Copy)]
enum Field {
    Literal(u64),
    Fixed(u64),
    Variable(u64),
    /// Of the field that follows.
    Array,
    Letter,
}

struct Cursor<'a> {
    bytes: &'a [u8],
    bit: usize,
}

impl Cursor<'_> {
    fn fixed(&mut self, width: u64) -> Option<u64> {
        (width <= 64).then_some(())?;
        (0..width).try_fold(0, |value, place| {
            let bit = self.bytes.get(self.bit / 8)? >> (self.bit % 8) & 1;
            self.bit += 1;
            Some(value | u64::from(bit) << place)
        })
    }

    /// Chunks of `width` bits, of which the top one says that another follows.
    fn variable(&mut self, width: u64) -> Option<u64> {
        let payload = width.checked_sub(1).filter(|&bits| bits > 0)?;
        let mut value = 0;
        for shift in (0..64).step_by(payload as usize) {
            value |= self.fixed(payload)? << shift;
            if self.fixed(1)? == 0 {
                return Some(value);
            }
        }
        None
    }

    fn align(&mut self) {
        self.bit = self.bit.next_multiple_of(32);
    }

    /// The width of the block's record ids, and its length in bits.
    fn block_start(&mut self) -> Option<(u64, usize)> {
        let width = self.variable(4)?;
        self.align();
        Some((width, self.fixed(32)? as usize * 32))
    }

    fn abbreviation(&mut self) -> Option<Vec<Field>> {
        // LLVM's are far shorter. A long one of literals would make records cost more than their bits.
        let count = self.variable(5).filter(|&count| count <= 64)?;
        let field = |_| match self.fixed(1)? {
            1 => self.variable(8).map(Field::Literal),
            _ => match self.fixed(3)? {
                1 => self.variable(5).map(Field::Fixed),
                2 => self.variable(5).map(Field::Variable),
                3 => Some(Field::Array),
                4 => Some(Field::Letter),
                _ => None,
            },
        };
        (0..count).map(field).collect()
    }

    /// A record's code, then its fields.
    fn plain_record(&mut self) -> Option<Vec<u64>> {
        let mut record = vec![self.variable(6)?];
        self.array(Field::Variable(6), &mut record)?;
        Some(record)
    }

    fn record(&mut self, layout: &[Field]) -> Option<Vec<u64>> {
        let mut record = Vec::new();
        let mut layout = layout.iter().copied();
        while let Some(field) = layout.next() {
            match field {
                Field::Array => self.array(layout.next()?, &mut record)?,
                _ => record.push(self.scalar(field)?),
            }
        }
        Some(record)
    }

    fn array(&mut self, element: Field, record: &mut Vec<u64>) -> Option<()> {
        // Each element must use up input, or a damaged length could fill memory.
        (!matches!(element, Field::Literal(_) | Field::Fixed(0))).then_some(())?;
        for _ in 0..self.variable(6)? {
            record.push(self.scalar(element)?);
        }
        Some(())
    }

    fn scalar(&mut self, field: Field) -> Option<u64> {
        const LETTERS: &[u8; 64] =
            b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        match field {
            Field::Literal(value) => Some(value),
            Field::Fixed(width) => self.fixed(width),
            Field::Variable(width) => self.variable(width),
            Field::Letter => Some(LETTERS[self.fixed(6)? as usize].into()),
            Field::Array => None,
        }
    }
}
