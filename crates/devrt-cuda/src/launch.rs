//! Checks a launch, queues it, and deals with how it ends.

use std::sync::Arc;

use devrt_emulator::{FaultKind, Launch, LaunchError};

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
        request
            .check()
            .map_err(|reason| refuse(Error::InvalidValue, reason))?;
        let stream = self.streams.get(stream)?;
        self.first_launch
            .call_once(|| self.record(&Event::Launched));
        stream.submit(move || self.execute(&request))
    }

    fn execute(&self, request: &Request) {
        let settings = &self.session.settings;
        let launch = Launch {
            deadline: self.deadline,
            profile: settings.profile,
            ..request.as_launch()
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
    fn as_launch(&self) -> Launch<'_> {
        Launch {
            grid: self.grid,
            block: self.block,
            dynamic_shared_bytes: self.dynamic_shared_bytes,
            parameters: &self.parameters,
            deadline: None,
            profile: false,
            output: &console::print,
        }
    }

    /// What NVIDIA's driver refuses at once, rather than when the kernel's turn comes.
    fn check(&self) -> Result<(), String> {
        let (kernel, asked) = (&self.function.kernel, self.dynamic_shared_bytes);
        self.as_launch().check(kernel)?;
        match self.function.dynamic_shared_limit() {
            most if asked > most => Err(format!(
                "cannot launch `{}` with {asked} bytes of dynamic shared memory; its limit is {most}",
                kernel.name()
            )),
            _ => Ok(()),
        }
    }
}
