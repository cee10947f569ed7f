//! Decides whether a step has to run again, and says why.
//!
//! A step is fresh when its tool, its command and the bytes of its inputs and output all match the
//! record of its last success. Timestamps serve only to skip hashing unchanged files.
//!
//! Invariant: a record holds the digest of the output that it vouches for, so a killed build may
//! repeat work but never skips any.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::SystemTime;

use devrt_toolchain::{Digest, IoContext, Result, Stamp, stored};
use serde::{Deserialize, Serialize};

use super::step::{Artifact, Step};
use super::workspace::Workspace;

/// `None` stands for a file that was missing, or that changed while it was being read.
type Contents = BTreeMap<String, Option<Digest>>;

#[derive(Serialize, Deserialize)]
struct Record {
    tool: Digest,
    command: Digest,
    /// Declared inputs and discovered headers.
    read: Contents,
    output: Digest,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Records {
    /// By output.
    steps: HashMap<String, Record>,
    files: HashMap<String, (Stamp, Digest)>,
    /// Each file is looked at once in a build, so that all steps agree on what it held.
    #[serde(skip)]
    seen: HashMap<String, Option<Digest>>,
    #[serde(skip)]
    changed: bool,
}

impl Records {
    /// Damaged records are no records: everything is rebuilt.
    pub fn load(workspace: &Workspace) -> Self {
        stored::load(&workspace.records()).unwrap_or_default()
    }

    pub fn save(&mut self, workspace: &Workspace) -> Result<()> {
        if std::mem::take(&mut self.changed) {
            let path = workspace.records();
            stored::save(&path, self).cannot("write", &path)?;
        }
        Ok(())
    }

    pub fn has_built(&self, output: &str) -> bool {
        self.steps.contains_key(output)
    }

    /// Why `step` has to run, if it does.
    pub fn reason_to_run(&mut self, step: &Step, workspace: &Workspace) -> Option<String> {
        // Hashed now, before the step can start: an edit made while it runs must not go unnoticed.
        for input in &step.inputs {
            self.digest(input.path(), workspace);
        }
        let Some((output, record)) = self.steps.remove_entry(step.output.path()) else {
            return Some("it has not been built before".into());
        };
        let reason = self.difference(step, &record, workspace);
        self.steps.insert(output, record);
        reason
    }

    fn difference(
        &mut self,
        step: &Step,
        record: &Record,
        workspace: &Workspace,
    ) -> Option<String> {
        if record.tool != step.tool {
            return Some("its tool changed".into());
        }
        if record.command != step.command {
            return Some("its command changed".into());
        }
        for (path, before) in &record.read {
            let now = self.digest(path, workspace);
            if now.is_none() || now != *before {
                let what = if now.is_none() {
                    "is missing"
                } else {
                    "changed"
                };
                return Some(format!("{} {what}", workspace.with_real_paths(path)));
            }
        }
        match self.digest(step.output.path(), workspace) {
            None => Some("its output is missing".into()),
            Some(now) => (now != record.output).then(|| "its output was modified".into()),
        }
    }

    /// Notes that `step`, started at `started`, has read `headers` and written `output`.
    pub fn record(
        &mut self,
        step: &Step,
        started: SystemTime,
        headers: Vec<String>,
        output: Digest,
        workspace: &Workspace,
    ) {
        let declared = step.inputs.iter().map(Artifact::to_string);
        let mut read = Contents::new();
        for path in declared.chain(headers) {
            let edited_meanwhile = !self.seen.contains_key(&path)
                && Stamp::of(&workspace.locate(&path))
                    .is_ok_and(|stamp| stamp.changed_after(started));
            let digest = (!edited_meanwhile).then(|| self.digest(&path, workspace));
            read.insert(path, digest.flatten());
        }
        self.wrote(step.output.path(), output, workspace);
        let record = Record {
            tool: step.tool,
            command: step.command,
            read,
            output,
        };
        self.steps.insert(step.output.to_string(), record);
    }

    /// Notes the digest of a file that this build has just put in place.
    pub fn wrote(&mut self, path: &str, digest: Digest, workspace: &Workspace) {
        self.seen.insert(path.to_owned(), Some(digest));
        if let Ok(stamp) = Stamp::of(&workspace.locate(path)) {
            self.files.insert(path.to_owned(), (stamp, digest));
        }
        self.changed = true;
    }

    /// `None` if the file cannot be read.
    pub fn digest(&mut self, path: &str, workspace: &Workspace) -> Option<Digest> {
        if let Some(seen) = self.seen.get(path) {
            return *seen;
        }
        let digest = self.look_at(path, &workspace.locate(path));
        self.seen.insert(path.to_owned(), digest);
        digest
    }

    fn look_at(&mut self, path: &str, file: &Path) -> Option<Digest> {
        let stamp = Stamp::of(file).ok()?;
        if let Some(&(_, digest)) = self.files.get(path).filter(|(known, _)| *known == stamp) {
            return Some(digest);
        }
        let settled = stamp.is_settled();
        let digest = Digest::of_file(file).ok()?;
        if settled {
            self.files.insert(path.to_owned(), (stamp, digest));
            self.changed = true;
        }
        Some(digest)
    }
}
