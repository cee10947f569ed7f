//! How many steps may run at once: a fixed number, or as many as make's jobserver grants.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::{io, thread};

use jobserver::{Acquired, Client, HelperThread};

static JOBSERVER: LazyLock<Option<Client>> = LazyLock::new(|| {
    // SAFETY: the descriptors in MAKEFLAGS may be stale, if make did not pass them on. They are
    // used only if they are open pipes, and this runs while the build has no pipe of its own open.
    unsafe { Client::from_env_ext(true) }.client.ok()
});

pub struct Slots {
    /// Slots that need no token. Under make there is one: that of this process.
    free: usize,
    jobserver: Option<HelperThread>,
    tokens: Vec<Acquired>,
    requested: bool,
}

impl Slots {
    /// `on_token` is called from another thread with each token, to be passed to [`Self::add`].
    pub fn new(
        jobs: Option<NonZeroUsize>,
        on_token: impl FnMut(io::Result<Acquired>) + Send + 'static,
    ) -> Self {
        let client = JOBSERVER.clone().filter(|_| jobs.is_none());
        let jobserver = client.and_then(|client| client.into_helper_thread(on_token).ok());
        let free = match jobserver {
            Some(_) => 1,
            None => jobs
                .or(thread::available_parallelism().ok())
                .map_or(1, NonZeroUsize::get),
        };
        Self {
            free,
            jobserver,
            tokens: Vec::new(),
            requested: false,
        }
    }

    pub fn has_room(&self, running: usize) -> bool {
        running < self.free + self.tokens.len()
    }

    pub fn add(&mut self, token: Acquired) {
        self.tokens.push(token);
        self.requested = false;
    }

    /// Hands back the tokens that are not in use, and asks for one more if a step is waiting.
    pub fn settle(&mut self, running: usize, waiting: bool) {
        self.tokens.truncate(running.saturating_sub(self.free));
        if let Some(jobserver) = self
            .jobserver
            .as_ref()
            .filter(|_| waiting && !self.requested)
        {
            jobserver.request_token();
            self.requested = true;
        }
    }
}
