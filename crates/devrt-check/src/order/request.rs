//! Carries who asked for a launch or a copy to the thread that does it, and tells the program's own
//! operations from the host library's.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use devrt_emulator::observe::{Copied, Launched};
use devrt_hooks::directive::{Directive, Kind, MapType};

use super::known::Known;
use super::{Order, lock, overlap};

/// How clang and flang name the kernels of target regions.
const REGION_PREFIX: &str = "__omp_offloading_";

// These have no destructors, so that they still work in the program's exit handlers.
thread_local! {
    static BEING_SERVED: ManuallyDrop<Cell<Option<Arc<Request>>>> =
        const { ManuallyDrop::new(Cell::new(None)) };
    static UPCOMING: ManuallyDrop<Cell<Option<Upcoming>>> =
        const { ManuallyDrop::new(Cell::new(None)) };
}

/// A step, as the thread that asked for it saw it.
pub struct Request {
    pub(super) step: u64,
    pub(super) known: Known,
    pub(super) directive: Option<Arc<Directive>>,
    /// Some deferred task was unfinished, perhaps its own.
    pub(super) has_company: bool,
    outstanding: Option<Arc<()>>,
}

/// What this thread's event is, for [`Order::begin`].
pub struct Upcoming {
    pub request: Option<Arc<Request>>,
    pub is_part_of_mapping: bool,
}

impl Request {
    /// The driver does the work inside this.
    pub fn serve<T>(self: Arc<Self>, work: impl FnOnce() -> T) -> T {
        let outer = BEING_SERVED.with(|it| it.replace(Some(self)));
        let outcome = work();
        BEING_SERVED.with(|it| it.set(outer));
        drop(Upcoming::take());
        outcome
    }

    /// The one that asked for the launch or the queued copy that this thread is doing.
    pub fn directive_being_served() -> Option<Arc<Directive>> {
        Self::being_served()?.directive.clone()
    }

    pub(crate) fn step(&self) -> u64 {
        self.step
    }

    pub(crate) fn directive(&self) -> Option<&Directive> {
        self.directive.as_deref()
    }

    pub(super) fn being_served() -> Option<Arc<Self>> {
        BEING_SERVED.with(|cell| cell.take().inspect(|it| cell.set(Some(it.clone()))))
    }

    pub(super) fn is_deferred(&self) -> bool {
        self.outstanding.is_some()
    }
}

impl Upcoming {
    pub fn of(request: Arc<Request>) -> Self {
        Self {
            request: Some(request),
            is_part_of_mapping: false,
        }
    }

    pub fn put(self) {
        UPCOMING.with(|it| it.set(Some(self)));
    }

    pub fn take() -> Option<Self> {
        UPCOMING.with(|it| it.take())
    }
}

impl Order {
    /// For work that the calling thread is about to queue.
    pub fn request(&self) -> Arc<Request> {
        let actor = self.actor();
        let mut state = self.state_for(actor);
        let (step, known) = state.step(actor);
        let is_deferred = state.tasks.known_to(actor).is_some();
        Arc::new(Request {
            step,
            known,
            directive: self.preloaded.and_then(|it| it.directives.current()),
            has_company: state.tasks.any_is_unfinished()
                || Arc::strong_count(&self.outstanding) > 1,
            outstanding: is_deferred.then(|| self.outstanding.clone()),
        })
    }

    /// A new step, if the calling thread is running a deferred task.
    pub(crate) fn deferred_request(&self) -> Option<Arc<Request>> {
        self.actor()?;
        Some(self.request()).filter(|it| it.is_deferred())
    }

    /// Whichever task comes first loads the image and runs its constructors, for all the others.
    pub(super) fn upcoming_launch(&self, launch: &Launched) -> Upcoming {
        let request = Request::being_served().unwrap_or_else(|| self.request());
        let name = &launch.program.functions[launch.kernel.0].name;
        Upcoming {
            is_part_of_mapping: !name.starts_with(REGION_PREFIX)
                && (request.directive.is_some() || request.has_company),
            request: Some(request),
        }
    }

    pub(super) fn upcoming_copy(&self, copy: &Copied) -> Upcoming {
        let request = Request::being_served();
        let directive = match &request {
            Some(request) => request.directive.clone(),
            None => self.preloaded.and_then(|it| it.directives.current()),
        };
        let is_part_of_mapping = match directive.as_ref().filter(|it| it.kind != Kind::Memcpy) {
            Some(directive) => !self.is_asked_for(directive, copy),
            None => {
                let state = lock(&self.state);
                state.tasks.any_is_unfinished() && copy.to.is_some_and(|it| state.is_variable(it))
            }
        };
        Upcoming {
            // Most copies are of this kind, and would only use up the steps that can be told apart.
            request: request.or_else(|| (!is_part_of_mapping).then(|| self.request())),
            is_part_of_mapping,
        }
    }

    /// Whether the directive would make this copy also where the data stays present.
    fn is_asked_for(&self, directive: &Directive, copy: &Copied) -> bool {
        let is_forced =
            |map_type: MapType| directive.kind == Kind::Update || map_type.has_any(MapType::ALWAYS);
        let mut forced = directive.items.iter().filter(|it| is_forced(it.map_type));
        let host_range = |device: u64| {
            let mapped = self.mappings.mapped_at(device)?;
            let start = mapped.host? + (device - mapped.addresses.start);
            Some(start..start + copy.bytes)
        };
        forced.any(|item| {
            let ends = [(MapType::TO, copy.to), (MapType::FROM, copy.from)];
            ends.into_iter().any(|(direction, device)| {
                let host = device.filter(|_| item.map_type.has_any(direction));
                host.and_then(host_range).is_some_and(|host| {
                    let own = item.host_range().filter(|_| !item.has_mapper);
                    own.is_none_or(|own| overlap(&own, &host))
                })
            })
        })
    }
}
