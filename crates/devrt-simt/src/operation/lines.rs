//! The rules by which integer operations make a line of lines.

use super::apply::{LaneFunction, LineRule};
use crate::number::{Integer, Line};

#[inline(always)]
pub fn product(int: Integer, a: Line, b: Line) -> Option<Line> {
    match (a.step, b.step) {
        (_, 0) => Some(a.extended(int)?.times(int.read(b.first) as u64)),
        (0, _) => Some(b.extended(int)?.times(int.read(a.first) as u64)),
        _ => None,
    }
}

#[inline(always)]
pub fn select([a, b, c]: [Line; 3]) -> Option<Line> {
    match c.as_uniform()? {
        0 => Some(b),
        u64::MAX => Some(a),
        _ => None,
    }
}

#[inline(always)]
pub fn shift_left([a, count]: [Line; 2]) -> Option<Line> {
    Some(a.times(1_u64.unbounded_shl(count.as_uniform()? as u32)))
}

#[inline(always)]
pub fn and([a, b]: [Line; 2]) -> Option<Line> {
    let (mask, varying) = (b.as_uniform()?, a.varying_bits()?);
    let step = match mask & varying {
        0 => 0,
        kept if kept == varying => a.step,
        _ => return None,
    };
    Some(Line::new(a.first & mask, step))
}

#[inline(always)]
pub fn or([a, b]: [Line; 2]) -> Option<Line> {
    let (line, bits) = if b.step == 0 {
        (a, b.first)
    } else {
        (b, a.as_uniform()?)
    };
    (bits & line.varying_bits()? == 0).then_some(Line::new(line.first | bits, line.step))
}

#[inline(always)]
pub fn join([low, high]: [Line; 2]) -> Option<Line> {
    Some(low.extended(Integer::U32)?.plus(high.times(1 << 32)))
}

/// For a carry or a borrow. Its exact sum is a line, so if its ends give the same, all lanes do.
#[inline(always)]
pub fn carry(int: Integer, function: impl LaneFunction<3>) -> impl LineRule<3> {
    #[inline(always)]
    move |[a, b, c]: [Line; 3]| {
        let (c, _, _) = (c.as_uniform()?, a.ranks(int)?, b.ranks(int)?);
        let first = function([a.first, b.first, c]);
        (first == function([a.last(), b.last(), c])).then_some(Line::uniform(first))
    }
}

/// Whether they are sure to differ in every lane. `int` is unsigned.
#[inline(always)]
pub fn differ(int: Integer, a: Line, b: Line) -> bool {
    a.minus(b)
        .ranks(int)
        .is_some_and(|[first, last]| first != 0 && last != 0)
}

/// For a function that only rises or only falls with its first input: if the first and the last
/// lane get the same, all do.
#[inline(always)]
pub fn monotonic(int: Integer, function: impl LaneFunction<2>) -> impl LineRule<2> {
    #[inline(always)]
    move |[a, b]: [Line; 2]| {
        let (b, _) = (b.as_uniform()?, a.ranks(int)?);
        let first = function([a.first, b]);
        (first == function([a.last(), b])).then_some(Line::uniform(first))
    }
}

/// Remainders rise as their dividends do for as long as the quotient stays the same.
#[inline(always)]
pub fn remainder(int: Integer, function: impl LaneFunction<2>) -> impl LineRule<2> {
    #[inline(always)]
    move |[a, b]: [Line; 2]| {
        let (b, _) = (b.as_uniform()?, a.ranks(int)?);
        let line = Line::new(function([a.first, b]), a.step);
        (a.step < 1 << 8 && line.last() == function([a.last(), b])).then_some(line)
    }
}
