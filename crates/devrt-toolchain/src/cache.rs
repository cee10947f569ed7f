//! Remembers what tools have answered, one small file per question.

use std::env;
use std::fmt::Debug;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Diagnostic, Digest, Result, stored};

/// devrt's folder under `XDG_CACHE_HOME`. It may not exist yet.
pub fn cache_dir() -> Result<PathBuf> {
    env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .filter(|folder| folder.is_absolute())
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .map(|folder| folder.join("devrt"))
        .ok_or_else(|| {
            Diagnostic::error("there is no folder for caches")
                .help("set XDG_CACHE_HOME to an absolute path")
        })
}

/// The stored answer to `question`, or else that of `ask`. The question must mention everything
/// that the answer depends on. Errors are not stored.
pub(crate) fn remember<T: Serialize + DeserializeOwned>(
    question: impl Debug,
    ask: impl FnOnce() -> Result<T>,
) -> Result<T> {
    remember_while(question, |_| true, ask)
}

/// Like [`remember`], for an answer that itself says what it depends on.
pub(crate) fn remember_while<T: Serialize + DeserializeOwned>(
    question: impl Debug,
    still_holds: impl FnOnce(&T) -> bool,
    ask: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let Ok(cache) = cache_dir() else {
        return ask();
    };
    let name = Digest::of_parts([env!("CARGO_PKG_VERSION"), &format!("{question:?}")]);
    let file = cache.join("probes").join(name.to_string());
    if let Some(answer) = stored::load(&file).filter(still_holds) {
        return Ok(answer);
    }
    let answer = ask()?;
    // A read-only or full cache only means that the question is asked again.
    let _ = stored::save(&file, &answer);
    Ok(answer)
}
