//! Which lanes of a wave an observer hears of.

use std::sync::{Arc, Mutex};

use devrt_emulator::observe::{Accessed, Launched, Site, place_in_shared_memory};
use devrt_emulator::{Device, KernelObserver, Observer, Options, Region};
use devrt_simt::{Kind, Order, Query, Scope, Space};

use super::cards;
use super::code::{Code, s, words};
use crate::Bench;

#[derive(Default)]
struct Diary(Mutex<Vec<String>>);

impl Observer for Diary {
    fn kernel_observer(&self, _: &Launched) -> Option<Box<dyn KernelObserver + '_>> {
        Some(Box::new(self))
    }
}

impl KernelObserver for &Diary {
    fn wants_accesses(&self) -> bool {
        true
    }

    fn accessed(&mut self, event: &Accessed) {
        let (lanes, bytes) = (event.site.lanes, event.access.bytes());
        let mut line = format!("{:?} of {bytes} by {lanes:#x}", event.action);
        if event.region == Region::Shared {
            let place = place_in_shared_memory(event.address(lanes.ilog2() as usize));
            line += &format!(" at {place:?}");
        }
        self.0.lock().unwrap().push(line);
    }

    fn fenced(&mut self, site: &Site, _: Order, _: Scope) {
        let line = format!("fence by {:#x}", site.lanes);
        self.0.lock().unwrap().push(line);
    }
}

#[test]
fn an_observer_hears_of_the_active_lanes_and_once_of_a_scalar_load() {
    let body = Code::of(|code| {
        code.activate_only(0x100_0000_0006);
        let lane = code.query(Query::Lane);
        code.store(words(Space::Shared, 3, 2), lane, &[lane; 3]);
        code.push(Kind::Fence(Order::Release, Scope::Block), &[], &[]);
        let zero = code.number(0);
        let (address, access) = (code.record(zero, 0), words(Space::Global, 2, 0));
        code.push(Kind::Load(access), &[address], &[s(0), s(1)]);
    });
    let diary = Arc::new(Diary::default());
    let device = Device::observed(Options::default(), vec![diary.clone()]);
    Bench::around(device).on(cards()[0]).run_waves(&[body], 64);
    let expected = [
        "Write of 12 by 0x2 at (0, 3)",
        "Write of 12 by 0x4 at (0, 4)",
        "Write of 12 by 0x10000000000 at (0, 42)",
        "fence by 0x10000000006",
        "Read of 8 by 0x1",
    ];
    assert_eq!(*diary.0.lock().unwrap(), expected);
}
