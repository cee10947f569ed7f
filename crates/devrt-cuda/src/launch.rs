//! Checks a launch, queues it, and deals with how it ends.

use std::sync::Arc;

use devrt_emulator::{FaultKind, Launch, LaunchError};

use crate::card::{MAX_BLOCK, MAX_GRID};
use crate::console;
use crate::driver::{Driver, refuse};
use crate::handles::Handle;
use crate::module::Function;
use crate::session::{Event, FAULT_STATUS, TIMEOUT_STATUS};
use crate::status::{Error, Result};

pub struct Request {
    pub function: Arc<Function>,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    pub parameters: Vec<u8>,
}

impl Driver {
    pub fn launch(&'static self, request: Request, stream: Handle) -> Result {
        request.check().map_err(|reason| {
            let kernel = request.function.kernel.name();
            refuse(Error::InvalidValue, format!("`{kernel}` {reason}"))
        })?;
        let stream = self.streams.get(stream)?;
        self.first_launch
            .call_once(|| self.record(&Event::Launched));
        stream.submit(move || self.execute(&request))
    }

    fn execute(&self, request: &Request) {
        let settings = &self.session.settings;
        let launch = Launch {
            grid: request.grid,
            block: request.block,
            dynamic_shared_bytes: request.dynamic_shared_bytes,
            parameters: &request.parameters,
            deadline: self.deadline,
            profile: settings.profile,
            output: &console::print,
        };
        match self.device.launch(&request.function.kernel, &launch) {
            Ok(stats) if settings.stats => self.record(&Event::Finished(stats)),
            Ok(_) => {}
            Err(LaunchError::Invalid(reason)) => self.stop(FAULT_STATUS, reason),
            Err(LaunchError::Fault(fault)) => {
                let status = match fault.kind {
                    FaultKind::Timeout => TIMEOUT_STATUS,
                    _ => FAULT_STATUS,
                };
                self.stop(status, console::describe(&fault))
            }
        }
    }
}

impl Request {
    /// What NVIDIA's driver refuses at once, rather than when the kernel's turn comes.
    fn check(&self) -> Result<(), String> {
        let Self { grid, block, .. } = *self;
        let fits =
            |sizes: [u32; 3], most: [u32; 3]| (0..3).all(|i| (1..=most[i]).contains(&sizes[i]));
        if !fits(grid, MAX_GRID) {
            return Err(format!("cannot have a grid of {grid:?} blocks"));
        }
        let most = self.function.kernel.max_threads();
        if !fits(block, MAX_BLOCK) || block.iter().product::<u32>() > most {
            return Err(format!(
                "cannot have blocks of {block:?} threads; it takes 1 to {most}"
            ));
        }
        let (asked, most) = (
            self.dynamic_shared_bytes,
            self.function.dynamic_shared_limit(),
        );
        if asked > most {
            return Err(format!(
                "cannot have {asked} bytes of dynamic shared memory; its limit is {most}"
            ));
        }
        let (given, needed) = (self.parameters.len(), self.function.parameter_bytes());
        if given < needed {
            return Err(format!("takes {needed} bytes of parameters, not {given}"));
        }
        Ok(())
    }
}
