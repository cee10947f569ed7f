//! The runtime's result codes.

use std::ffi::CStr;
use std::fmt::Display;

use devrt_emulator::MemoryError;

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// `hsa_status_t`: zero, an [`Error`], or whatever a callback has returned.
pub type Status = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    InvalidArgument = 0x1001,
    InvalidAllocation = 0x1003,
    InvalidAgent = 0x1004,
    OutOfResources = 0x1008,
    NotInitialized = 0x100B,
    InvalidCodeObject = 0x1010,
    InvalidSymbolName = 0x1013,
}

const TEXTS: [(Error, &CStr); 7] = [
    (Error::InvalidArgument, c"an argument is invalid"),
    (Error::InvalidAllocation, c"the allocation is invalid"),
    (Error::InvalidAgent, c"there is no such agent"),
    (Error::OutOfResources, c"out of memory or other resources"),
    (Error::NotInitialized, c"the runtime is not initialised"),
    (Error::InvalidCodeObject, c"the code object is invalid"),
    (Error::InvalidSymbolName, c"there is no such symbol"),
];

pub fn status(result: Result) -> Status {
    result.map_or_else(|error| error as Status, |()| 0)
}

pub fn text_of(status: Status) -> Option<&'static CStr> {
    let found = TEXTS.iter().find(|(error, _)| *error as Status == status);
    found.map_or((status == 0).then_some(c"success"), |(_, text)| Some(text))
}

/// Says why a call is refused, since the code alone rarely tells.
pub fn refuse(error: Error, reason: impl Display) -> Error {
    devrt_driver::report_refusal(reason);
    error
}

impl From<devrt_driver::Error> for Error {
    fn from(error: devrt_driver::Error) -> Self {
        use devrt_driver::Error::{InvalidRows, Memory, NoThread, UnknownHandle};
        match error {
            UnknownHandle | InvalidRows => Self::InvalidArgument,
            NoThread => Self::OutOfResources,
            Memory(error) => error.into(),
        }
    }
}

impl From<MemoryError> for Error {
    fn from(error: MemoryError) -> Self {
        match error {
            MemoryError::OutOfMemory(_) => Self::OutOfResources,
            MemoryError::InvalidAddress(_) => refuse(Self::InvalidArgument, error),
        }
    }
}
