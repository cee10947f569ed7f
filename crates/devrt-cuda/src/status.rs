//! The driver API's result codes.

use std::ffi::{CStr, c_int};

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// `CUresult`: zero, or an [`Error`].
pub type Status = c_int;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    InvalidValue = 1,
    OutOfMemory = 2,
    NotInitialized = 3,
    NoDevice = 100,
    InvalidDevice = 101,
    InvalidImage = 200,
    InvalidContext = 201,
    NoBinaryForGpu = 209,
    UnsupportedLimit = 215,
    PeerAccessUnsupported = 217,
    InvalidPtx = 218,
    FileNotFound = 301,
    InvalidHandle = 400,
    NotFound = 500,
    NotReady = 600,
    AlreadyRegistered = 712,
    NotRegistered = 713,
}

pub fn status(result: Result) -> Status {
    result.map_or_else(|error| error as Status, |()| 0)
}

/// The name and the description of a code that this driver can return.
pub fn describe(code: Status) -> Option<(&'static CStr, &'static CStr)> {
    let (_, name, text) = DESCRIPTIONS
        .iter()
        .find(|(result, ..)| status(*result) == code)?;
    Some((name, text))
}

#[rustfmt::skip]
const DESCRIPTIONS: &[(Result, &CStr, &CStr)] = &[
    (Ok(()), c"CUDA_SUCCESS", c"no error"),
    (Err(Error::InvalidValue), c"CUDA_ERROR_INVALID_VALUE", c"invalid argument"),
    (Err(Error::OutOfMemory), c"CUDA_ERROR_OUT_OF_MEMORY", c"out of memory"),
    (Err(Error::NotInitialized), c"CUDA_ERROR_NOT_INITIALIZED", c"cuInit has not been called"),
    (Err(Error::NoDevice), c"CUDA_ERROR_NO_DEVICE", c"CUDA_VISIBLE_DEVICES hides the device"),
    (Err(Error::InvalidDevice), c"CUDA_ERROR_INVALID_DEVICE", c"there is no such device"),
    (Err(Error::InvalidImage), c"CUDA_ERROR_INVALID_IMAGE", c"the image is damaged"),
    (Err(Error::InvalidContext), c"CUDA_ERROR_INVALID_CONTEXT", c"no valid context"),
    (Err(Error::NoBinaryForGpu), c"CUDA_ERROR_NO_BINARY_FOR_GPU", c"the image has no PTX"),
    (Err(Error::UnsupportedLimit), c"CUDA_ERROR_UNSUPPORTED_LIMIT", c"there is no such limit"),
    (Err(Error::PeerAccessUnsupported), c"CUDA_ERROR_PEER_ACCESS_UNSUPPORTED", c"there is no peer"),
    (Err(Error::InvalidPtx), c"CUDA_ERROR_INVALID_PTX", c"the PTX was refused"),
    (Err(Error::FileNotFound), c"CUDA_ERROR_FILE_NOT_FOUND", c"the file cannot be read"),
    (Err(Error::InvalidHandle), c"CUDA_ERROR_INVALID_HANDLE", c"invalid handle"),
    (Err(Error::NotFound), c"CUDA_ERROR_NOT_FOUND", c"there is no symbol of that name"),
    (Err(Error::NotReady), c"CUDA_ERROR_NOT_READY", c"the work has not finished"),
    (Err(Error::AlreadyRegistered), c"CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED", c"the memory is registered already"),
    (Err(Error::NotRegistered), c"CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED", c"the memory is not registered"),
];
