//! Unwritten bytes are followed wherever they go, and told of only when they are used.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use devrt_emulator::observe::{Accessed, Action, Launched, Site};
use devrt_emulator::unwritten::{Dependence, Holder, Tag, UnwrittenResult, Use};
use devrt_emulator::{Card, Device, KernelObserver, Launch, Observer, Options, Stats, WarpSize};

use crate::Bench;

const COMPUTED: Use = Use::Result(Dependence::Computed);
const COPIED: Use = Use::Result(Dependence::Copied);

const ALLOCATION: Tag = Tag(1);
pub const SHARED: Tag = Tag(2);
pub const STACK: Tag = Tag(3);

const FRESH_BYTES: u64 = 1024;
const BRANCH_ON_X: &str = "setp.eq.u32 p, x, 7; @p bra END; st.u32 [out+16], 1; END: ret;";

const DECLARATIONS: &str = "
    .shared .align 8 .b8 room[512];
    .global .align 4 .u32 zero;
    .global .align 1 .b8 format[3] = {37, 100, 0};
    .extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
    .extern .func (.param .b64 r) malloc(.param .b64 a);
    .func (.reg .b32 r) second(.reg .b32 a, .reg .b32 b) { mov.b32 r, b; ret; }";

#[derive(Default)]
pub struct Uses(pub Mutex<HashSet<(Tag, Use)>>);

impl Observer for Uses {
    fn wants_unwritten(&self) -> bool {
        true
    }

    fn copied_unwritten(&self, result: &UnwrittenResult) {
        let usage = (result.tag, Use::Result(result.dependence));
        self.0.lock().unwrap().insert(usage);
    }

    fn kernel_observer(&self, _: &Launched) -> Option<Box<dyn KernelObserver + '_>> {
        Some(Box::new(self))
    }
}

impl KernelObserver for &Uses {
    fn read_unwritten(&mut self, _: &Site, _: u64, holder: Holder) -> Option<Tag> {
        Some(match holder {
            Holder::Allocation(_) => ALLOCATION,
            Holder::Shared(_) => SHARED,
            Holder::Stack => STACK,
        })
    }

    fn used_unwritten(&mut self, _: &Site, tag: Tag, how: Use) {
        self.0.lock().unwrap().insert((tag, how));
    }
}

/// A bench with a second buffer, which nothing has written.
struct Trial {
    bench: Bench,
    uses: Arc<Uses>,
    fresh: u64,
}

impl Trial {
    fn on(warp_size: WarpSize) -> Self {
        let uses = Arc::new(Uses::default());
        Self::around(
            Device::observed(Options::default(), vec![uses.clone()]),
            uses,
            warp_size,
        )
    }

    fn around(device: Device, uses: Arc<Uses>, warp_size: WarpSize) -> Self {
        let card = Card {
            warp_size,
            ..Card::default()
        };
        let bench = Bench::around(device).on(card);
        let fresh = bench.device.allocate(FRESH_BYTES).unwrap();
        Self { bench, uses, fresh }
    }

    /// The body has the address of its thread's own 8 bytes of the second buffer in `own`, of the
    /// first in `at`, and of its stack in `local`.
    fn run(&self, threads: u32, body: &str) -> Stats {
        let text = format!(
            ".reg .b64 fresh, own, local; .reg .b16 h; .reg .f32 f; .local .align 8 .b8 frame[16];
             mov.u64 fresh, {}; mad.wide.u32 own, t, 8, fresh; mad.wide.u32 at, t, 8, out;
             mov.u64 local, frame; cvta.local.u64 local, local; {body}",
            self.fresh
        );
        let kernel = self.bench.kernel(DECLARATIONS, &text);
        let outcome = self.bench.launch(&kernel, 1, threads);
        outcome.unwrap_or_else(|error| panic!("{error}"))
    }

    /// After both buffers have been copied to the host.
    fn uses(&self) -> Vec<(Tag, Use)> {
        self.bench.words();
        let bytes = &mut [0; FRESH_BYTES as usize];
        self.bench.device.read(self.fresh, bytes).unwrap();
        Vec::from_iter(self.uses.0.lock().unwrap().drain())
    }
}

/// With one thread, with part of a warp and with several, on warps of both widths.
#[track_caller]
fn expect(body: &str, expected: &[(Tag, Use)]) {
    for warp_size in [WarpSize::Lanes32, WarpSize::Lanes64] {
        for threads in [1, 5, 64] {
            let trial = Trial::on(warp_size);
            trial.run(threads, &body.replace("BRANCH_ON_X", BRANCH_ON_X));
            assert_eq!(trial.uses(), expected, "{threads} threads ran {body}");
        }
    }
}

#[track_caller]
fn expect_branch(tag: Tag, body: &str) {
    expect(&format!("{body} BRANCH_ON_X"), &[(tag, Use::Branch)]);
}

#[track_caller]
fn expect_defined(body: &str) {
    expect(&format!("{body} st.u32 [at], x; BRANCH_ON_X"), &[]);
}

#[test]
fn each_kind_of_memory_starts_unwritten_until_a_store() {
    let shared = "mov.u64 wide, room; cvta.shared.u64 wide, wide; mad.wide.u32 wide, t, 8, wide;";
    let heap = "{ .param .b64 a; .param .b64 r; st.param.b64 [a], 8;
                  call (r), malloc, (a); ld.param.b64 wide, [r]; }";
    for (tag, place) in [
        (ALLOCATION, "mov.u64 wide, own;"),
        (ALLOCATION, heap),
        (SHARED, shared),
        (STACK, "mov.u64 wide, local;"),
    ] {
        expect_branch(tag, &format!("{place} ld.u32 x, [wide];"));
        expect_branch(
            tag,
            &format!("{place} st.u32 [wide], 7; ld.u32 x, [wide+4];"),
        );
        expect_branch(tag, &format!("{place} st.u8 [wide], 7; ld.u32 x, [wide];"));
        expect_defined(&format!("{place} st.u32 [wide], t; ld.u32 x, [wide];"));
    }
    expect_defined("ld.global.u32 x, [zero];");
    expect_defined("");
}

#[test]
fn each_kind_of_use_is_told() {
    let index = "ld.u32 x, [own]; and.b32 x, x, 3;";
    let address = format!("{index} mad.wide.u32 wide, x, 4, out; ld.u32 y, [wide];");
    expect(&address, &[(ALLOCATION, Use::Address)]);
    let switch = format!("{index} L: .branchtargets A, A, A, A; brx.idx x, L; A: ret;");
    expect(&switch, &[(ALLOCATION, Use::Branch)]);
    let size = "ld.u8 wide, [own]; { .param .b64 a; .param .b64 r; st.param.b64 [a], wide;
                call (r), malloc, (a); }";
    expect(size, &[(ALLOCATION, Use::Size)]);
    let print = "{ .param .b64 a; .param .b64 b; .param .b32 r; mov.u64 wide, format;
                 st.param.b64 [a], wide; st.param.b64 [b], local; call (r), vprintf, (a, b); }";
    let printed = format!("ld.u32 x, [own]; st.u32 [local], x; {print}");
    expect(&printed, &[(ALLOCATION, Use::Print)]);
    expect(&format!("st.u32 [local], t; {print}"), &[]);
}

#[test]
fn a_computed_result_must_not_reach_the_host() {
    for step in [
        "add.u32 x, x, b",
        "shl.b32 x, x, 1",
        "mul.lo.u32 x, x, 3",
        "neg.f32 x, x",
    ] {
        let body = format!("ld.u32 x, [own]; {step}; st.u32 [own], x;");
        expect(&body, &[(ALLOCATION, COMPUTED)]);
        expect(&format!("{body} st.u32 [own], 0;"), &[]);
    }
    for update in [
        "add.u32 [fresh], 1",
        "add.f32 [fresh], 1.0",
        "max.s32 [fresh], t",
    ] {
        expect(&format!("red.{update};"), &[(ALLOCATION, COMPUTED)]);
    }
    expect("atom.exch.b32 x, [fresh], 1; red.add.u32 [fresh], 1;", &[]);
}

#[test]
fn a_copy_is_a_mistake_only_if_it_cannot_be_padding() {
    expect("ld.u32 x, [own]; st.u32 [at], x;", &[(ALLOCATION, COPIED)]);
    expect("ld.u32 x, [own]; st.u32 [own], x;", &[]);
    expect("ld.u32 x, [local]; st.u32 [at], x;", &[]);
    expect(
        "st.u8 [own], 1; ld.v2.u32 {x, y}, [own]; st.v2.u32 [at], {x, y};",
        &[],
    );
    let repacked = "st.u8 [own], 1; ld.u64 wide, [own]; mov.b64 {x, y}, wide; shr.u32 z, x, 8;
        add.u32 x, x, 1; shl.b32 z, z, 8; bfi.b32 x, x, z, 0, 8; prmt.b32 y, y, 0, 0x0123;
        mov.b64 wide, {x, y}; st.u64 [at], wide;";
    expect(repacked, &[]);
}

#[test]
fn bits_that_cannot_matter_are_dropped() {
    let load = "ld.u32 y, [own];";
    for steps in [
        "setp.lt.u32 q, t, 99; selp.b32 x, t, y, q;",
        "setp.gt.u32 q, t, 99; setp.eq.u32 p, y, 1; and.pred q, p, q; selp.b32 x, 1, 2, q;",
        "setp.lt.u32 q, t, 99; setp.eq.u32 p, y, 1; or.pred q, p, q; selp.b32 x, 1, 2, q;",
        "shr.u32 z, t, 9; mul.lo.u32 x, y, z;",
        "shl.b32 y, y, 16; add.u32 y, y, t; cvt.u16.u32 h, y; cvt.u32.u16 x, h;",
        "or.b32 y, y, 256; setp.eq.u32 q, y, 0; selp.b32 x, 1, 2, q;",
        "and.b32 y, y, 255; setp.lt.u32 q, y, 256; selp.b32 x, 1, 2, q;",
        "xor.b32 z, t, y; and.b32 z, z, 255; xor.b32 y, z, y; st.u32 [own], y; and.b32 x, y, 63;",
        // A bit field is set, counted up and read.
        "and.b32 y, y, ~56; or.b32 y, y, 8; st.u32 [own], y; ld.u32 y, [own]; bfe.u32 x, y, 3, 3;",
        "and.b32 y, y, 0xfffffff; add.u32 y, y, 0x10000000; st.u32 [own], y; shr.u32 x, y, 28;",
    ] {
        expect_defined(&format!("{load} {steps}"));
    }
    expect_branch(
        ALLOCATION,
        &format!("{load} setp.lt.u32 q, t, 99; selp.b32 x, y, t, q;"),
    );
    expect_branch(
        ALLOCATION,
        &format!("{load} setp.eq.u32 q, y, 0; selp.b32 x, 7, 2, q;"),
    );
    expect_branch(
        ALLOCATION,
        &format!("{load} and.b32 y, y, ~56; bfe.u32 x, y, 3, 4; add.u32 x, x, 7;"),
    );
}

#[test]
fn taints_pass_through_calls_loops_and_memory() {
    let load = "ld.u32 y, [own];";
    expect_branch(ALLOCATION, &format!("{load} call (x), second, (t, y);"));
    expect_defined(&format!("{load} call (x), second, (y, t);"));
    let turns = "mov.u32 z, 0; AGAIN: add.u32 z, z, 1; setp.le.u32 q, z, t; @q bra AGAIN;";
    expect_branch(ALLOCATION, &format!("{load} {turns} mov.u32 x, y;"));
    let stack = "st.u32 [local], y; bar.sync 0; ld.u32 x, [local];";
    expect_branch(ALLOCATION, &format!("{load} {stack}"));
    let transfer = "mov.u32 z, room; mad.lo.u32 z, t, 8, z;
        cp.async.ca.shared.global [z], [own], 8, 4;";
    expect_branch(ALLOCATION, &format!("{transfer} ld.shared.u32 x, [z];"));
    expect_defined(&format!("{transfer} ld.shared.u32 x, [z+4];"));
}

#[test]
fn taints_stay_with_their_lanes() {
    let odd = "and.b32 z, t, 1; setp.eq.u32 q, z, 1; mov.u32 y, t; @q ld.u32 y, [own];";
    expect_defined(&format!("{odd} @q ret; mov.u32 x, y;"));
    let apart = "@q bra ODD; shfl.sync.idx.b32 x, y, LANE, 31, -1; bra ON;
                 ODD: shfl.sync.idx.b32 x, y, LANE, 31, -1; ON:";
    for shuffle in ["shfl.sync.idx.b32 x, y, LANE, 31, -1;", apart] {
        for (lane, expected) in [("2", &[][..]), ("3", &[(ALLOCATION, Use::Branch)])] {
            let trial = Trial::on(WarpSize::Lanes32);
            let shuffle = shuffle.replace("LANE", lane);
            trial.run(32, &format!("{odd} {shuffle} @q ret; {BRANCH_ON_X}"));
            assert_eq!(trial.uses(), expected, "{shuffle}");
        }
    }
}

#[test]
fn swapping_one_byte_of_a_word_uses_no_other() {
    let count_up = "ld.u32 y, [fresh];
        AGAIN: add.u32 z, y, 1; bfi.b32 z, z, y, 0, 8; atom.cas.b32 x, [fresh], y, z;
        setp.ne.u32 q, x, y; mov.u32 y, x; @q bra AGAIN;";
    let set = "st.u8 [fresh], 0; bar.sync 0;";
    expect_defined(&format!("{set} {count_up} ld.u8 x, [fresh];"));
    expect(count_up, &[(ALLOCATION, COMPUTED)]);
    expect_branch(ALLOCATION, "atom.cas.b32 x, [own], 0, 1;");
}

#[test]
fn the_hosts_copies_define_bytes_or_carry_their_state() {
    let trial = Trial::on(WarpSize::Lanes32);
    let (device, buffer) = (&trial.bench.device, trial.bench.buffer);
    let body = format!("ld.u32 x, [at]; {BRANCH_ON_X}");
    device.write(trial.fresh + 1, &[0; 12]).unwrap();
    device.copy(buffer, trial.fresh + 1, 16).unwrap();
    trial.run(2, &body);
    assert_eq!(trial.uses(), []);
    device.copy(buffer, trial.fresh + 2, 16).unwrap();
    trial.run(2, &body.replace(", 7", ", 0"));
    assert_eq!(trial.uses(), [(ALLOCATION, Use::Branch)]);

    trial.run(
        1,
        "ld.u32 x, [own+64]; add.u32 x, x, 1; st.u32 [out+64], x;",
    );
    let pinned = device.allocate_host(128).unwrap();
    device.copy(pinned, buffer, 128).unwrap();
    device.fill(buffer, &[0], 128).unwrap();
    assert_eq!(trial.uses(), [(ALLOCATION, COMPUTED)]);
    trial.run(
        1,
        &format!("ld.u32 x, [local]; not.b32 x, x; mov.u64 at, {pinned}; st.u32 [at], x;"),
    );
    assert_eq!(trial.uses(), [(STACK, COMPUTED)]);
}

#[test]
fn following_changes_no_count_and_no_result() {
    let body = format!(
        "ld.u32 y, [own]; st.u32 [local], y; call (x), second, (t, y); atom.add.u32 z, [out+8], 1;
         ld.volatile.u32 z, [out+8]; shfl.sync.idx.b32 x, x, 1, 31, -1; {BRANCH_ON_X}"
    );
    let plain = Trial::around(
        Device::new(Options::default()),
        Arc::default(),
        WarpSize::Lanes32,
    );
    let [plain, followed] = [plain, Trial::on(WarpSize::Lanes32)].map(|trial| {
        let counters = trial.run(64, &body).counters;
        (counters, trial.bench.words(), trial.uses())
    });
    assert_eq!((plain.0, plain.1), (followed.0, followed.1));
    assert_eq!(
        (plain.2, followed.2),
        (vec![], vec![(ALLOCATION, Use::Branch)])
    );
}

#[test]
fn lanes_that_wrote_different_bytes_are_kept_apart() {
    for (tag, place) in [(ALLOCATION, "own"), (STACK, "local")] {
        // Each writes one of four bytes, moves the word through memory, and picks a byte out of it.
        let moved = format!(
            "and.b32 z, t, 3; cvt.u64.u32 wide, z; add.u64 wide, wide, {place}; st.u8 [wide], t;
             ld.u32 y, [{place}]; st.u32 [{place}+4], y; ld.u32 y, [{place}+4]; shl.b32 z, z, 3;"
        );
        expect_defined(&format!("{moved} bfe.u32 x, y, z, 8;"));
        let last_misses = "mov.u32 x, %ntid.x; sub.u32 x, x, 1; setp.eq.u32 q, x, t;
            selp.b32 x, 8, 0, q; xor.b32 z, z, x; bfe.u32 x, y, z, 8; and.b32 x, x, 7;";
        expect_branch(tag, &format!("{moved} {last_misses}"));
    }
}

#[derive(Default)]
struct Accesses(Mutex<Vec<(Site, Action, Vec<u64>)>>);

impl Observer for Accesses {
    fn kernel_observer(&self, _: &Launched) -> Option<Box<dyn KernelObserver + '_>> {
        Some(Box::new(self))
    }
}

impl KernelObserver for &Accesses {
    fn wants_accesses(&self) -> bool {
        true
    }

    fn accessed(&mut self, event: &Accessed) {
        let lanes = (0..64).filter(|lane| event.site.lanes >> lane & 1 != 0);
        let addresses = lanes.map(|lane| event.address(lane)).collect();
        let mut events = self.0.lock().unwrap();
        events.push((event.site, event.action, addresses));
    }
}

#[test]
fn other_observers_hear_of_the_same_accesses() {
    let body = "mad.wide.u32 at, t, 4, out; mov.u32 z, 0;
        AGAIN: ld.u32 x, [out]; ld.u32 y, [at]; st.u32 [at+512], y; st.u32 [out+4], x;
        ld.shared.u32 x, [room]; st.u32 [at+1024], x; add.u32 z, z, 1;
        setp.lt.u32 p, z, 3; @p bra AGAIN;";
    let observers: [Vec<Arc<dyn Observer>>; 2] = [vec![], vec![Arc::new(Uses::default())]];
    let [plain, followed] = observers.map(|observers| {
        let bench = Bench::around(Device::observed(Options::default(), observers));
        let (accesses, parameters) = (Accesses::default(), bench.buffer.to_le_bytes());
        let (kernel, launch) = (
            bench.kernel(DECLARATIONS, body),
            Launch::new(1, 40, &parameters),
        );
        bench.device.run(&kernel, &launch, &[&accesses]).unwrap();
        accesses.0.into_inner().unwrap()
    });
    assert_eq!(plain.len(), 2 * 3 * 6);
    assert_eq!(plain, followed);
}
