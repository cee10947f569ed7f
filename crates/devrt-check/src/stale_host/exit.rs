//! Knows when the program has begun to exit.
//!
//! Each side has its own copy of a `declare target` object, and destroys it. So the host's
//! destructor reads the host's values on purpose.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

/// Handlers run latest first, so ours precedes the destructors of all that exists by now.
pub fn look_out() {
    extern "C" fn note() {
        HAS_BEGUN.store(true, Ordering::Relaxed);
    }
    static REGISTRATION: Once = Once::new();
    // SAFETY: the handler only sets a flag, and the driver that holds it is never unloaded.
    REGISTRATION.call_once(|| _ = unsafe { libc::atexit(note) });
}

pub fn has_begun() -> bool {
    HAS_BEGUN.load(Ordering::Relaxed)
}
