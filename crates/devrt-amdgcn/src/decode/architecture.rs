//! The instruction sets that can be decoded.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    /// CDNA 2, as in the MI200 series.
    Gfx90a,
    /// CDNA 3, as in the MI300 series.
    Gfx942,
    /// RDNA 3, as in the Radeon RX 7900.
    Gfx1100,
}

impl Architecture {
    pub const ALL: [Self; 3] = [Self::Gfx90a, Self::Gfx942, Self::Gfx1100];

    /// `processor` has no features: `gfx90a`, not `gfx90a:xnack+`.
    pub fn named(processor: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.name() == processor)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Gfx90a => "gfx90a",
            Self::Gfx942 => "gfx942",
            Self::Gfx1100 => "gfx1100",
        }
    }

    /// The usual width of a wave. A kernel for gfx1100 may ask for 64 instead.
    pub fn lanes(self) -> u32 {
        if self.is_gfx9() { 64 } else { 32 }
    }

    pub fn is_gfx9(self) -> bool {
        self != Self::Gfx1100
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
