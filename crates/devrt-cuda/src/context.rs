//! Contexts. They all stand for the one emulated device and share its memory and modules.

use std::cell::RefCell;
use std::sync::Mutex;

use crate::handles::{Handle, Table};
use crate::status::{Error, Result};
use crate::sync::lock;

thread_local! {
    /// The calling thread's contexts, with the current one last.
    static STACK: RefCell<Vec<Handle>> = const { RefCell::new(Vec::new()) };
}

pub struct Contexts {
    known: Table<()>,
    pub primary: Handle,
    pub primary_state: Mutex<Primary>,
}

#[derive(Default)]
pub struct Primary {
    pub flags: u32,
    pub retained: u32,
}

impl Default for Contexts {
    fn default() -> Self {
        let known = Table::default();
        Self {
            primary: known.insert(()),
            known,
            primary_state: Mutex::default(),
        }
    }
}

impl Contexts {
    pub fn create(&self) -> Result<Handle> {
        let context = self.known.insert(());
        self.push(context)?;
        Ok(context)
    }

    pub fn destroy(&self, context: Handle) -> Result {
        if context == self.primary || self.known.remove(context).is_err() {
            return Err(Error::InvalidContext);
        }
        with_stack(|stack| stack.pop_if(|top| *top == context));
        Ok(())
    }

    pub fn release_primary(&self) -> Result {
        let retained = &mut lock(&self.primary_state).retained;
        *retained = retained.checked_sub(1).ok_or(Error::InvalidContext)?;
        Ok(())
    }

    pub fn push(&self, context: Handle) -> Result {
        self.check(context)?;
        with_stack(|stack| stack.push(context));
        Ok(())
    }

    pub fn pop(&self) -> Result<Handle> {
        let popped = with_stack(Vec::pop).flatten();
        popped.ok_or(Error::InvalidContext)
    }

    /// Replaces the current context, or with null only drops it.
    pub fn set_current(&self, context: Handle) -> Result {
        let replacement = (context != Handle::NULL).then_some(context);
        replacement.map(|new| self.check(new)).transpose()?;
        with_stack(|stack| {
            stack.pop();
            stack.extend(replacement);
        });
        Ok(())
    }

    pub fn current(&self) -> Result<Handle> {
        // Exit handlers call in after the thread's own variables are gone.
        let top = with_stack(|stack| stack.last().copied()).unwrap_or(Some(self.primary));
        let context = top.ok_or(Error::InvalidContext)?;
        self.check(context)?;
        Ok(context)
    }

    fn check(&self, context: Handle) -> Result {
        let known = self.known.get(context);
        known.map(drop).map_err(|_| Error::InvalidContext)
    }
}

fn with_stack<T>(change: impl FnOnce(&mut Vec<Handle>) -> T) -> Option<T> {
    STACK.try_with(|stack| change(&mut stack.borrow_mut())).ok()
}
