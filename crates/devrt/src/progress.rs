//! Shows a build's events on stderr, under a progress bar if that is a terminal.

use std::path::Path;

use devrt_build::{Event, Tools};
use indicatif::{ProgressBar, ProgressStyle};

use crate::report;

/// What to print for each step that runs.
#[derive(Default)]
pub struct Detail {
    pub steps: bool,
    pub reasons: bool,
    pub commands: bool,
}

pub struct Progress {
    bar: ProgressBar,
    detail: Detail,
}

impl Progress {
    pub fn new(detail: Detail) -> Self {
        let style = ProgressStyle::with_template("[{bar:30}] {pos}/{len} {wide_msg}")
            .expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style.progress_chars("=> "));
        Self { bar, detail }
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Chose(tools) => self.print(&describe(tools)),
            Event::Message(diagnostic) => self.bar.suspend(|| report::diagnostic(diagnostic)),
            Event::ToolOutput(text) => self.print(text.trim_end()),
            Event::Step {
                description,
                reason,
                command,
            } => {
                self.bar.set_message(description.to_owned());
                if self.detail.reasons {
                    self.print(&format!("{description}: {reason}"));
                } else if self.detail.steps || self.detail.commands {
                    self.print(description);
                }
                if let Some(command) = command.filter(|_| self.detail.commands) {
                    self.print(&format!("  {command}"));
                }
            }
            Event::Progress { done, total } => self.bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            }),
        }
    }

    fn print(&self, text: &str) {
        self.bar.suspend(|| report::status(text));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn describe(tools: &Tools) -> String {
    let line =
        |role: &str, path: &Path, why: &str| format!("{role:>9}: {} ({why})", path.display());
    let llvm = [
        ("clang", &tools.clang),
        ("llvm-link", &tools.llvm_link),
        ("opt", &tools.opt),
    ];
    let mut lines: Vec<_> = llvm
        .into_iter()
        .filter_map(|(role, tool)| {
            tool.as_ref().map(|tool| {
                line(
                    role,
                    &tool.path,
                    &format!("{}; {}", tool.version, tool.reason),
                )
            })
        })
        .collect();
    lines.extend(
        tools
            .cuda
            .iter()
            .map(|cuda| line("CUDA", &cuda.path, cuda.reason)),
    );
    lines.extend(
        tools
            .nvcc
            .iter()
            .map(|nvcc| line("nvcc", &nvcc.path, &nvcc.version)),
    );
    lines.join("\n")
}
