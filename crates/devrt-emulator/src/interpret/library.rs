//! A loaded program's functions, each compiled when it is first needed.

use std::collections::HashSet;
use std::sync::OnceLock;

use devrt_simt::{Body, FunctionId, Unsupported, optimise, verify};

use super::code::Code;
use super::compile::compile;
use crate::load::Image;

pub struct Library {
    pub image: Image,
    code: Vec<OnceLock<Result<Code, Unsupported>>>,
}

impl Library {
    pub fn new(image: Image) -> Self {
        let code = image
            .program
            .functions
            .iter()
            .map(|_| OnceLock::new())
            .collect();
        Self { image, code }
    }

    #[inline]
    pub fn code(&self, function: FunctionId) -> Result<&Code, &Unsupported> {
        let compile = || Ok(compile(function, &self.optimised(function)?, &self.image));
        self.code[function.0].get_or_init(compile).as_ref()
    }

    /// The IR that a function is compiled from.
    pub fn optimised(&self, function: FunctionId) -> Result<Body, Unsupported> {
        let program = &self.image.program;
        let check = |body: &Body| {
            verify(program, body).map_err(|why| Unsupported::Malformed(why.to_string()))
        };
        let body = (*program.functions[function.0].body).clone()?;
        check(&body)?;
        if body.file.is_some() != self.image.card.runs_wave_code {
            let mistake = "it is for another kind of card";
            return Err(Unsupported::Malformed(mistake.to_owned()));
        }
        let body = optimise(program, function, body, &|constant| {
            self.image.value_of(constant)
        });
        // The interpreter checks no slot, so a mistake in a pass must not get through.
        check(&body)?;
        Ok(body)
    }

    /// A function, and then all that it reaches by calls that name their callee.
    pub fn reach(&self, start: FunctionId) -> impl Iterator<Item = FunctionId> {
        let (mut seen, mut pending) = (HashSet::from([start]), vec![start]);
        std::iter::from_fn(move || {
            let function = pending.pop()?;
            let callees = self.code(function).map_or(&[][..], |code| &code.callees);
            pending.extend(callees.iter().filter(|&&callee| seen.insert(callee)));
            Some(function)
        })
    }
}
