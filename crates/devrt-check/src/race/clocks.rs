//! What each thread of one block knows, and how barriers, collectives and fences add to it.
//!
//! Most blocks meet only at barriers for all and in whole warps, which cost a number each. A thread
//! gets a [`View`] of its own once it synchronises in any other way.

use devrt_simt::{Order, Scope};

use super::view::{GROUP, Time, View};
use super::wave_clocks::WaveClocks;

const MOST_GROUPS: usize = 32;

#[derive(Default)]
pub struct Clocks {
    /// Different for each block of the process, and rising from launch to launch.
    pub block: u64,
    /// That of an access made now.
    pub now: Time,
    /// All threads know all of the block's accesses before this time.
    pub floor: Time,
    /// The same within each group.
    group_floors: [Time; MOST_GROUPS],
    /// What all threads know besides.
    common: View,
    /// What had been released to threads that have since met others. A fence by any thread
    /// acquires it: CUDA's usual reduction has one thread count the blocks, and then all fence.
    offered: Scoped<View>,
    /// The groups in which a thread has been offered something.
    offered_groups: u32,
    thread_count: usize,
    /// Empty until one is needed.
    threads: Vec<Thread>,
    /// The groups in which a thread knows more than the floors and `common` say.
    knowing_groups: u32,
    /// In wave code, this takes the place of `threads`.
    pub waves: WaveClocks,
}

#[derive(Clone, Default)]
struct Thread {
    knows: View,
    /// What the writers of the values that it has read had released, until a fence acquires it.
    offered: Scoped<View>,
    /// What it knew at its last fence, which its later atomic writes release.
    fenced: Scoped<Option<Knowledge>>,
}

/// One for the threads of the same block, and one for all others.
#[derive(Clone, Default)]
pub struct Scoped<T> {
    pub block: T,
    pub device: T,
}

/// A thread's knowledge at one time. Few fences are followed by a write that releases it, so it
/// becomes a view only then.
#[derive(Clone)]
struct Knowledge {
    views: [View; 2],
    floors: [Time; 2],
    time: Time,
}

pub fn acquires(order: Order) -> bool {
    matches!(
        order,
        Order::Acquire | Order::AcquireRelease | Order::Sequential
    )
}

fn releases(order: Order) -> bool {
    matches!(
        order,
        Order::Release | Order::AcquireRelease | Order::Sequential
    )
}

/// The numbers of the bits that are set.
pub fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        member
    })
}

impl Clocks {
    pub fn start(&mut self, block: u64, thread_count: usize) {
        let mut threads = std::mem::take(&mut self.threads);
        threads.clear();
        *self = Self {
            block,
            thread_count,
            threads,
            waves: std::mem::take(&mut self.waves),
            ..Self::default()
        };
    }

    /// Whether an access by `other` of `block` at `time` happens before what `thread` does now.
    #[inline]
    pub fn knows(&self, thread: usize, block: u64, other: usize, time: Time) -> bool {
        let is_near = || thread / GROUP == other / GROUP && time < self.group_floors[other / GROUP];
        let own = || self.threads.get(thread).map(|it| &it.knows);
        let is_in_wave = || self.waves.knows(thread, other, time);
        block == self.block && (thread == other || time < self.floor || is_near() || is_in_wave())
            || self.common.knows(block, other, time)
            || own().is_some_and(|view| view.knows(block, other, time))
    }

    /// Whether a thread has read a value from a writer that had not fenced, or has not fenced itself.
    pub fn is_offered(&self, thread: usize, block: u64, other: usize, time: Time) -> bool {
        let offered = self.threads.get(thread).map(|it| &it.offered);
        offered.is_some_and(|it| {
            [&it.block, &it.device]
                .iter()
                .any(|v| v.knows(block, other, time))
        })
    }

    pub fn tick(&mut self) -> Time {
        self.now = self.now.saturating_add(1);
        self.now
    }

    fn thread(&mut self, thread: usize) -> &mut Thread {
        if self.threads.is_empty() {
            self.threads.resize(self.thread_count, Thread::default());
        }
        &mut self.threads[thread]
    }

    fn learn(&mut self, thread: usize, view: &View) {
        if !view.is_empty() {
            self.thread(thread).knows.join(view);
            self.knowing_groups |= 1 << (thread / GROUP);
        }
    }

    pub fn learn_in_all_threads(&mut self, view: &View) {
        self.common.join(view);
    }

    /// All that any thread has done so far, and what all of them know.
    pub fn of_whole_block(&self) -> View {
        let mut view = View::of_block(self.block, self.now.saturating_add(1));
        view.join(&self.common);
        view
    }

    pub fn meet_in_wave(&mut self, thread: usize) {
        let time = self.tick();
        self.waves.meet(thread, time);
    }

    fn pass_on_offers(&mut self, groups: u32) {
        for group in members((self.offered_groups & groups).into()) {
            for thread in self.threads.iter().skip(group * GROUP).take(GROUP) {
                self.offered.block.join(&thread.offered.block);
                self.offered.device.join(&thread.offered.device);
            }
        }
        self.offered_groups &= !groups;
    }

    /// The time to remember an atomic access by. Whoever acquires what the thread released at its
    /// last fence has seen that access or a later one, which orders it too.
    pub fn time_of_atomic(&self, thread: usize) -> Time {
        let fence = self
            .threads
            .get(thread)
            .and_then(|it| it.fenced.block.as_ref());
        let before = fence.map(|fence| fence.time - 1);
        before
            .filter(|&time| time >= self.floor)
            .unwrap_or(self.now)
    }

    /// Whether `lanes` are all that their group has.
    pub fn is_whole_group(&self, first_thread: usize, lanes: u64) -> bool {
        let half = lanes.trailing_zeros() as usize / GROUP;
        (lanes >> (half * GROUP)) as u32 == self.all_of(first_thread / GROUP + half)
    }

    /// The threads that a group has.
    fn all_of(&self, group: usize) -> u32 {
        let count = self.thread_count.saturating_sub(group * GROUP).min(GROUP);
        ((1u64 << count) - 1) as u32
    }

    fn group_count(&self) -> usize {
        self.thread_count.div_ceil(GROUP)
    }

    /// The threads of the `senders` groups have arrived at a barrier, at which those of the
    /// `receivers` waited. Threads that have ended count as having arrived at a barrier for all.
    pub fn pass_barrier(&mut self, senders: u32, receivers: u32, is_for_all: bool) {
        self.pass_on_offers(senders);
        let everyone = ((1u64 << self.group_count()) - 1) as u32;
        if !is_for_all && receivers != everyone {
            let whole = |groups: u32| members(groups.into()).map(|group| (group, u32::MAX));
            return self.exchange(whole(senders), whole(receivers));
        }
        self.floor = self.tick();
        for group in members(std::mem::take(&mut self.knowing_groups).into()) {
            for thread in self.threads.iter_mut().skip(group * GROUP).take(GROUP) {
                self.common.join(&std::mem::take(&mut thread.knows));
            }
        }
    }

    /// The lanes of one warp have waited for each other.
    pub fn meet(&mut self, first_thread: usize, lanes: u64) {
        let group = first_thread / GROUP;
        self.pass_on_offers(if lanes >> GROUP == 0 { 1 } else { 3 } << group);
        if lanes == self.all_of(group).into() && self.knowing_groups >> group & 1 == 0 {
            self.group_floors[group] = self.tick();
        } else if !lanes.is_power_of_two() {
            let halves = [(group, lanes as u32), (group + 1, (lanes >> GROUP) as u32)];
            let halves = || halves.into_iter().filter(|&(_, lanes)| lanes != 0);
            self.exchange(halves(), halves());
        }
    }

    /// Each is a group, and some of its threads.
    fn exchange(
        &mut self,
        senders: impl Iterator<Item = (usize, u32)>,
        receivers: impl Iterator<Item = (usize, u32)>,
    ) {
        let (time, mut news) = (self.tick(), View::default());
        for (group, threads) in senders {
            for member in members(threads.into()) {
                if let Some(thread) = self.threads.get(group * GROUP + member) {
                    news.join(&thread.knows);
                }
            }
            let floor = self.group_floors[group];
            news.join(&View::of_group(self.block, group, floor, threads, time));
        }
        // Neighbours mostly know the same, and then the join is made once.
        let (mut before, mut after) = (View::default(), news.clone());
        for (group, threads) in receivers {
            self.knowing_groups |= 1 << group;
            for member in members((threads & self.all_of(group)).into()) {
                let knows = &mut self.thread(group * GROUP + member).knows;
                if !knows.is(&before) {
                    (before, after) = (knows.clone(), knows.clone());
                    after.join(&news);
                }
                knows.clone_from(&after);
            }
        }
    }

    fn knowledge(&mut self, thread: usize, time: Time) -> Knowledge {
        Knowledge {
            views: [self.common.clone(), self.thread(thread).knows.clone()],
            floors: [self.floor, self.group_floors[thread / GROUP]],
            time,
        }
    }

    fn view(&self, thread: usize, knowledge: &Knowledge) -> View {
        let ([common, own], [floor, group_floor]) = (&knowledge.views, knowledge.floors);
        let (group, member) = (thread / GROUP, 1 << (thread % GROUP));
        let mut view = View::of_group(self.block, group, group_floor, member, knowledge.time);
        for part in [&View::of_block(self.block, floor), common, own] {
            view.join(part);
        }
        view
    }

    pub fn fence(&mut self, first_thread: usize, lanes: u64, order: Order, scope: Scope) {
        let time = self.tick();
        for thread in members(lanes).map(|lane| first_thread + lane) {
            if acquires(order) {
                let offered = &mut self.thread(thread).offered;
                let mut news = std::mem::take(&mut offered.block);
                if scope > Scope::Block {
                    news.join(&std::mem::take(&mut offered.device));
                    news.join(&self.offered.device);
                }
                news.join(&self.offered.block);
                self.learn(thread, &news);
            }
            if releases(order) {
                let knowledge = Some(self.knowledge(thread, time));
                let fenced = &mut self.thread(thread).fenced;
                if scope > Scope::Block {
                    fenced.device.clone_from(&knowledge);
                }
                fenced.block = knowledge;
            }
        }
    }

    /// `thread` has read a value with which others released `views`.
    pub fn receive(&mut self, thread: usize, views: Scoped<&View>, order: Order, scope: Scope) {
        if views.block.is_empty() && views.device.is_empty() {
            return;
        }
        if acquires(order) {
            self.learn(thread, views.block);
        } else {
            self.thread(thread).offered.block.join(views.block);
            self.offered_groups |= 1 << (thread / GROUP);
        }
        if acquires(order) && scope > Scope::Block {
            self.learn(thread, views.device);
        } else if !views.device.is_empty() {
            self.thread(thread).offered.device.join(views.device);
            self.offered_groups |= 1 << (thread / GROUP);
        }
    }

    /// What an atomic write by `thread` releases: to its own block, and if `is_public` to others.
    pub fn send(&mut self, thread: usize, order: Order, is_public: bool) -> Scoped<View> {
        if releases(order) {
            let time = self.tick();
            let knowledge = self.knowledge(thread, time);
            let block = self.view(thread, &knowledge);
            let device = if is_public {
                block.clone()
            } else {
                View::default()
            };
            return Scoped { block, device };
        }
        let Some(Thread { fenced, .. }) = self.threads.get(thread) else {
            return Scoped::default();
        };
        let view = |it: Option<&Knowledge>| it.map_or(View::default(), |it| self.view(thread, it));
        let block = view(fenced.block.as_ref());
        let time = |it: &Option<Knowledge>| it.as_ref().map(|it| it.time);
        let device = match is_public && time(&fenced.device) == time(&fenced.block) {
            true => block.clone(),
            false => view(fenced.device.as_ref().filter(|_| is_public)),
        };
        Scoped { block, device }
    }
}
