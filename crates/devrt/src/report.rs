//! How every subcommand speaks: diagnostics on stderr, results on stdout.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use devrt_toolchain::{Diagnostic, IoContext, Result, Severity};

/// Prints a diagnostic as rustc would, in colour on a terminal.
pub fn diagnostic(diagnostic: &Diagnostic) {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Notice => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(&diagnostic.message));
    if let Some(label) = &diagnostic.label {
        group = group.element(
            Snippet::source(&label.source)
                .path(label.file.to_string_lossy())
                .annotation(AnnotationKind::Primary.span(label.span.clone())),
        );
    }
    let group = group
        .elements(diagnostic.notes.iter().map(|n| Level::NOTE.message(n)))
        .elements(diagnostic.helps.iter().map(|h| Level::HELP.message(h)));
    status(&Renderer::styled().render(&[group]));
}

/// Prints a line on stderr. If that is closed or full, there is nobody left to tell.
pub fn status(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Prints one JSON value on stdout.
pub fn json(value: &impl serde::Serialize) -> Result<()> {
    stdout(|out| writeln!(out, "{}", serde_json::to_string_pretty(value)?))
}

/// Writes to stdout. A reader that has gone away, as `head` does, is no error.
pub fn stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::stdout().lock();
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.cannot("write to", "stdout"),
    }
}
