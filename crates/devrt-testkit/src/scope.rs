//! Which configurations a test is to cover, as `DEVRT_CONFIGS` says.

use std::env;

use crate::offload::{Config, Runtime};

/// How much to test: `all`, `upstream`, or parts of configuration names with commas between.
/// With none of these, a sample.
pub struct Scope(Option<String>);

impl Scope {
    pub fn from_environment() -> Self {
        Self(env::var("DEVRT_CONFIGS").ok())
    }

    pub fn is_sample(&self) -> bool {
        self.0.is_none()
    }

    fn parts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|list| list.split(','))
    }

    pub fn names(&self, word: &str) -> bool {
        self.parts().any(|part| part == word)
    }

    pub fn includes(&self, config: Config) -> bool {
        self.parts().any(|part| {
            (config.runtime == Runtime::Upstream) == part.contains("upstream")
                && (part == "all" || config.to_string().contains(part))
        })
    }
}
