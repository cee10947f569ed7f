//! Passes what the checker finds on to `devrt run`.

use devrt_check::Sink;
use devrt_finding::Finding;

use crate::console;
use crate::process::Core;
use crate::session::FAULT_STATUS;

pub struct ToJournal;

impl Sink for ToJournal {
    fn report(&self, finding: Finding) {
        console::report("finding", format_args!("{finding:#?}"));
    }

    fn refuse(&self, reason: String) -> ! {
        Core::get().stop(FAULT_STATUS, reason)
    }
}
