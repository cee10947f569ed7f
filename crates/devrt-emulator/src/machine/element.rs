//! One element of an access, which is what the machine checks and moves at a time.

use devrt_simt::{Access, Space};

use crate::layout::Layout;
use crate::observe::Action;

/// Its op's first input is the base address. The second is the index, if the access has a scale.
#[derive(Clone, Copy)]
pub struct Element {
    pub action: Action,
    /// The whole of which it is a part.
    pub access: Access,
    /// What is added to the inputs to give its generic address.
    pub offset: u64,
    /// Its offset within the vector.
    pub lead: u64,
    pub size: u64,
    /// A power of two, and at least `size`: a vector's first element vouches for the whole.
    pub align: u64,
    /// Observers hear of one element for the whole vector.
    pub is_told: bool,
    /// What each thread adds to the totals: 1 or 0.
    pub weight: u64,
    /// Whether its space cannot reach shared memory or a stack.
    pub global_only: bool,
    /// Whether only the first byte must be in bounds.
    pub may_overhang: bool,
    /// Whether an address that is no multiple of `align` is only slower.
    pub may_be_unaligned: bool,
}

impl Element {
    pub fn new(action: Action, access: Access, index: u8, layout: &Layout) -> Self {
        let size = u64::from(access.size);
        let start = if access.space == Space::Shared {
            layout.shared
        } else {
            0
        };
        let lead = u64::from(index) * size;
        let is_told = u32::from(index) == access.skipped.trailing_ones();
        Self {
            action,
            access,
            offset: access.offset.wrapping_add(start).wrapping_add(lead),
            lead,
            size,
            align: if index == 0 { access.bytes() } else { size },
            is_told,
            weight: (is_told && !access.is_implicit).into(),
            global_only: matches!(access.space, Space::Global | Space::Constant),
            may_overhang: access.overhanging >> index & 1 != 0,
            may_be_unaligned: false,
        }
    }

    /// By the rules of wave code.
    pub fn in_wave(self) -> Self {
        Self {
            align: self.size,
            may_be_unaligned: self.action != Action::Atomic,
            ..self
        }
    }
}
