//! What a card's driver, or its copy engine, does for one thread at a time.

use devrt_simt::Service;

use super::active::Machine;
use super::printf;
use super::stop::Outcome;
use super::storage::Operands;
use crate::extent::Origin;
use crate::fault::FaultKind;
use crate::memory::{Fill, charge};
use crate::value::lanes_of;

impl Machine<'_, '_> {
    /// Each service can be seen by other blocks, so all run with the turn.
    pub fn serve(&mut self, op: &Operands, service: Service) -> Outcome {
        self.take_turn()?;
        let serve = match service {
            Service::Allocate => malloc,
            Service::Free => free,
            Service::Print => print,
            Service::FailAssertion => assertion_failed,
        };
        for lane in lanes_of(self.active) {
            let result = serve(self, op, lane)?;
            self.set_lane(op.output, lane, result);
        }
        Ok(())
    }

    /// See [`Kind::Transfer`](devrt_simt::Kind::Transfer).
    pub fn transfer(&mut self, op: &Operands, size: u8) -> Outcome {
        for lane in lanes_of(self.active) {
            let [target, source, valid] = inputs(self, op, lane);
            let bytes = &mut [0; 16][..size.into()];
            let valid = bytes.len().min(valid as u32 as usize);
            self.read_bytes(op, lane, source, &mut bytes[..valid])?;
            self.write_aligned(op, lane, target, bytes)?;
        }
        Ok(())
    }
}

fn inputs<const N: usize>(machine: &Machine, op: &Operands, lane: usize) -> [u64; N] {
    std::array::from_fn(|input| machine.values(op.inputs[input]).lane(lane))
}

fn malloc(machine: &mut Machine, op: &Operands, lane: usize) -> Outcome<u64> {
    let [bytes] = inputs(machine, op, lane);
    let memory = &machine.worker.context.image.memory;
    memory.limits.heap.note_use();
    let address = memory
        .allocate(bytes, 16, Origin::Heap, Fill::Poison)
        .unwrap_or(0);
    if address != 0 {
        machine.block.heap.change(charge(bytes) as i64);
    }
    machine.poll.note(address);
    Ok(address)
}

fn free(machine: &mut Machine, op: &Operands, lane: usize) -> Outcome<u64> {
    let [address] = inputs(machine, op, lane);
    if address != 0 {
        let freed = machine
            .worker
            .context
            .image
            .memory
            .free(address, |origin| *origin == Origin::Heap);
        let bytes = freed
            .map_err(|error| machine.fault(FaultKind::InvalidFree, lane, error.to_string()))?;
        machine.block.heap.change(-(charge(bytes) as i64));
        machine.publish();
        return Ok(bytes);
    }
    Ok(0)
}

/// Returns the number of arguments that it used, or -1 without a format.
fn print(machine: &mut Machine, op: &Operands, lane: usize) -> Outcome<u64> {
    let [format, arguments] = inputs(machine, op, lane);
    if format == 0 {
        return Ok(u64::MAX);
    }
    let printed = printf::format(
        &mut |address, bytes| {
            machine.check_printed(op, lane, address, bytes.len());
            machine.read_bytes(op, lane, address, bytes)
        },
        format,
        arguments,
    )?;
    let context = machine.worker.context;
    (context.launch.output)(&printed.text);
    context.image.memory.limits.printf_buffer.note_use();
    let mut demands = context.demands();
    demands.printed_bytes += printed.text.len() as u64;
    printed
        .mistakes
        .into_iter()
        .for_each(|mistake| demands.note_printf_mistake(mistake));
    // The host may act on what it reads.
    machine.note_outside_influence();
    Ok(printed.arguments)
}

fn assertion_failed(machine: &mut Machine, op: &Operands, lane: usize) -> Outcome<u64> {
    let [condition, file, line] = inputs(machine, op, lane);
    let mut text = |address| {
        let bytes = printf::string(
            &mut |address, bytes| machine.read_bytes(op, lane, address, bytes),
            address,
            usize::MAX,
        );
        bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    };
    let message = format!(
        "assertion `{}` failed at {}:{}",
        text(condition)?,
        text(file)?,
        line as u32
    );
    Err(machine.fault(FaultKind::Assertion, lane, message))
}
