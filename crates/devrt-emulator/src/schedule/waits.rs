//! Where the lanes of one warp wait for each other: collectives, and the warp's side of a barrier.
//!
//! Lanes may come from different instructions, except to an aligned barrier, and those that have
//! exited are not waited for. In lockstep a collective waits for nobody: lanes that its mask names
//! and that are elsewhere give poison.

use devrt_simt::{Alignment, Barrier, Collective, Flow, MAX_LANES, POISON, Scalar};

use super::barriers::Votes;
use super::groups::Group;
use super::warp::Warp;
use crate::card::BARRIERS;
use crate::fault::FaultKind;
use crate::interpret::Ending;
use crate::machine::{BlockState, Outcome, Slot, Stop, Worker, fault};
use crate::observe::Site;
use crate::value::{Mask, first_lane, lanes_of};

impl Warp<'_> {
    #[inline]
    pub fn wait_at_barrier(&mut self, group: Group, kind: Barrier, ending: &Ending) -> Outcome {
        let lane = first_lane(group.lanes);
        let [barrier, threads] = [0, 1].map(|input| self.operand(&group, input) as u32);
        let lanes = self.plan.context.image.card.lanes();
        if barrier as usize >= BARRIERS || !threads.is_multiple_of(lanes) {
            return Err(invalid_barrier(lane, barrier, threads, lanes));
        }
        let expected_warps = threads / lanes;
        self.arrival.join(
            group.lanes,
            barrier as usize,
            expected_warps,
            kind != Barrier::Arrive,
        );
        if let Some(&predicate) = ending.inputs.get(2) {
            self.arrival.votes.threads += group.lanes.count_ones();
            self.arrival.votes.ayes += self.lanes_where(&group, predicate, bool::read).count_ones();
        }
        self.waiting.push(group);
        if self.is_split_at_aligned_barrier(group) {
            let message = "threads of one warp wait at different barriers, and an aligned barrier \
                           needs the whole warp in one place";
            return Err(fault(FaultKind::DivergentBarrier, lane, message.to_owned()));
        }
        Ok(())
    }

    /// One instruction that is reached through different calls counts as two places, since a card
    /// does not bring such lanes together either.
    fn is_split_at_aligned_barrier(&self, newcomer: Group) -> bool {
        let alignment = |group: &Group| match self.ending(group.at).flow {
            Flow::Barrier(_, alignment) => Some(alignment),
            _ => None,
        };
        let elsewhere = self.waiting.iter().filter(|group| group.at != newcomer.at);
        elsewhere
            .filter_map(alignment)
            .any(|other| [Some(other), alignment(&newcomer)].contains(&Some(Alignment::Aligned)))
    }

    #[inline(always)]
    pub fn pass_barrier(&mut self, votes: Votes) {
        self.arrival.clear();
        while let Some(group) = self.waiting.pop() {
            let ending = self.ending(group.at);
            if let Some(&output) = ending.outputs.first() {
                self.write_votes(group, ending.flow, output, votes);
            }
            self.schedule
                .insert(group.part(group.lanes, ending.targets[0]), &self.frames);
        }
    }

    fn write_votes(&mut self, group: Group, flow: Flow, output: Slot, votes: Votes) {
        let result = match flow {
            Flow::Barrier(Barrier::All, _) => (votes.ayes == votes.threads).bits(),
            Flow::Barrier(Barrier::Any, _) => (votes.ayes > 0).bits(),
            _ => votes.ayes.into(),
        };
        self.write(group.at.frame, output, &[result; MAX_LANES], group.lanes);
    }

    /// Carries out each collective whose members have all arrived.
    pub fn complete_collectives(&mut self, block: &BlockState, worker: &mut Worker) {
        let mut seen: Mask = 0;
        while let Some((kind, lane)) =
            self.waiting
                .iter()
                .find_map(|group| match self.ending(group.at).flow {
                    Flow::Collective(kind) if group.lanes & !seen != 0 => {
                        Some((kind, first_lane(group.lanes & !seen)))
                    }
                    _ => None,
                })
        {
            let (members, present) = self.members(kind, lane);
            seen |= present;
            if members & !present == 0 || self.plan.context.image.card.in_lockstep {
                self.carry_out(kind, present, block, worker);
            }
        }
    }

    /// The live lanes that `lane` waits for, and the lanes that wait for just those.
    fn members(&self, kind: Collective, lane: usize) -> (Mask, Mask) {
        let live = self.storage.live;
        let alike = self
            .waiting
            .iter()
            .filter(|group| self.ending(group.at).flow == Flow::Collective(kind));
        let masks = alike.map(|group| (group, self.ending(group.at).inputs[0]));
        let own = masks
            .clone()
            .find(|(group, _)| group.lanes & (1 << lane) != 0);
        let members = own.map_or(0, |(group, mask)| {
            self.value(group.at.frame, mask, lane) & live
        });
        let agreeing = |(group, mask): (&Group, Slot)| {
            self.lanes_where(group, mask, |mask| mask & live == members)
        };
        (
            members,
            masks.map(agreeing).fold(0, |all, lanes| all | lanes),
        )
    }

    fn carry_out(
        &mut self,
        kind: Collective,
        lanes: Mask,
        block: &BlockState,
        worker: &mut Worker,
    ) {
        let mut operands = [[POISON; MAX_LANES]; 2];
        for group in self.waiting.iter().filter(|group| group.lanes & lanes != 0) {
            let ending = self.ending(group.at);
            for (operand, &input) in operands.iter_mut().zip(&ending.inputs[1..]) {
                lanes_of(group.lanes & lanes)
                    .for_each(|lane| operand[lane] = self.value(group.at.frame, input, lane));
            }
            if group.lanes >> first_lane(lanes) & 1 != 0 {
                let site = || Site {
                    block: block.index,
                    first_thread: self.storage.first_thread,
                    lanes,
                    function: self.frames[group.at.frame].code.function,
                    instruction: ending.instruction,
                };
                worker
                    .observers
                    .iter_mut()
                    .for_each(|observer| observer.met(&site()));
            }
        }
        let width = self.plan.context.image.card.lanes() as usize;
        self.share_taints(kind, lanes, &operands[1][..width]);
        let results = kind.results(lanes, operands.each_ref().map(|operand| &operand[..width]));
        for index in (0..self.waiting.len()).rev() {
            let group = self.waiting[index];
            let (ending, done) = (self.ending(group.at), group.lanes & lanes);
            if done == 0 {
                continue;
            }
            for (result, &output) in results.iter().zip(&ending.outputs) {
                self.write(group.at.frame, output, result, done);
            }
            self.schedule
                .insert(group.part(done, ending.targets[0]), &self.frames);
            self.waiting[index].lanes &= !done;
        }
        self.waiting.retain(|group| group.lanes != 0);
    }
}

#[cold]
fn invalid_barrier(lane: usize, barrier: u32, threads: u32, lanes: u32) -> Box<Stop> {
    let message = match barrier as usize {
        BARRIERS.. => format!("there is no barrier {barrier}; a block has {BARRIERS}"),
        _ => format!("a barrier for {threads} threads; the count must be a multiple of {lanes}"),
    };
    fault(FaultKind::InvalidOperand, lane, message)
}
