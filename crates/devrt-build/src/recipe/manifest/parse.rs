//! Reads and checks a `devrt.toml`. Every complaint points at its place in the file.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use devrt_toolchain::{ArchList, Diagnostic, IoContext, Result, closest};
use serde::Deserialize;
use toml::{Spanned, Value};

use super::{Language, Manifest, SourceFile};
use crate::recipe::{Forms, RUNTIME};
use crate::variables::check_macro;

const VERSION: i64 = 1;
const MAX_BYTES: u64 = 1 << 20;
const KEYS: &[&str] = &[
    "version",
    "name",
    "sources",
    "includes",
    "defines",
    "flags",
    "exports",
    "architectures",
    "outputs",
];
const OUTPUTS: [&str; 3] = ["bitcode", "archive", "nvcc-archive"];

type Words = Vec<Spanned<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Fields {
    version: Option<Spanned<i64>>,
    name: Option<Spanned<String>>,
    sources: Words,
    includes: Words,
    defines: Option<Spanned<Value>>,
    flags: Vec<String>,
    exports: Option<Words>,
    architectures: Option<Spanned<Value>>,
    outputs: Option<Spanned<Words>>,
}

struct Document {
    file: PathBuf,
    root: PathBuf,
    text: String,
}

impl Manifest {
    /// `path` is the manifest, or the folder that holds a `devrt.toml`.
    pub fn open(path: &Path) -> Result<Self> {
        let document = Document::read(path)?;
        let fields: Fields =
            toml::from_str(&document.text).map_err(|error| document.syntax_error(&error))?;
        if let Some(version) = fields
            .version
            .filter(|version| *version.get_ref() != VERSION)
        {
            let message = format!("this devrt reads manifests of version {VERSION}, not {version}");
            return Err(document.at(
                version.span(),
                Diagnostic::error(message).help("upgrade devrt"),
            ));
        }
        let sources = document.sources(&fields.sources)?;
        let is_cuda = sources[0].language == Language::Cuda;
        let (forms, nvcc_archive) = document.outputs(fields.outputs, is_cuda)?;
        Ok(Self {
            name: fields
                .name
                .map_or(Ok(RUNTIME.into()), |name| document.name(name))?,
            includes: fields
                .includes
                .iter()
                .map(|folder| document.include(folder))
                .collect::<Result<_>>()?,
            defines: fields
                .defines
                .map_or(Ok(BTreeMap::new()), |defines| document.defines(&defines))?,
            exports: fields
                .exports
                .map(|names| names.iter().map(|name| document.export(name)).collect())
                .transpose()?,
            architectures: fields
                .architectures
                .map(|list| document.architectures(&list))
                .transpose()?,
            flags: fields.flags,
            root: document.root,
            sources,
            forms,
            nvcc_archive,
        })
    }
}

impl Document {
    fn read(path: &Path) -> Result<Self> {
        let file = if path.is_dir() {
            path.join("devrt.toml")
        } else {
            path.to_owned()
        };
        let mut bytes = Vec::new();
        File::open(&file)
            .and_then(|opened| opened.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .cannot("read the manifest", &file)
            .map_err(|error| {
                error.help("give --manifest a devrt.toml, or the folder that holds one")
            })?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Diagnostic::error(format!(
                "`{}` is larger than 1 MiB, the limit for a manifest",
                file.display()
            ))
            .help("check that this is the right file, or split the library"));
        }
        let text = String::from_utf8(bytes).map_err(|error| {
            Diagnostic::error(format!("`{}` is not UTF-8 text: {error}", file.display()))
                .help("save it as UTF-8, as TOML requires")
        })?;
        let absolute = std::path::absolute(&file).cannot("find", &file)?;
        Ok(Self {
            text: text.trim_start_matches('\u{feff}').to_owned(),
            root: absolute.parent().unwrap_or(&absolute).to_owned(),
            file,
        })
    }

    fn at(&self, span: Range<usize>, error: Diagnostic) -> Diagnostic {
        error.label(&self.file, &self.text, span)
    }

    fn syntax_error(&self, error: &toml::de::Error) -> Diagnostic {
        let span = error.span().unwrap_or_default();
        if error.message().contains("recurs") {
            let message = format!(
                "`{}` nests deeper than 80 levels, the limit for a manifest",
                self.file.display()
            );
            return Diagnostic::error(message)
                .help("check that this is the right file: no key needs more than one");
        }
        if !error.message().starts_with("unknown field") {
            let message = format!("cannot read the manifest: {}", error.message());
            let cure =
                "a manifest is TOML, with lines such as `sources = [\"src/a.c\", \"src/b.c\"]`";
            return self.at(span, Diagnostic::error(message).help(cure));
        }
        let key = self
            .text
            .get(span.clone())
            .unwrap_or_default()
            .trim_matches(['"', '\'']);
        self.unknown("key", key, span, KEYS)
    }

    fn unknown(&self, what: &str, typed: &str, span: Range<usize>, known: &[&str]) -> Diagnostic {
        let abbreviated = || {
            known
                .iter()
                .copied()
                .find(|name| name.starts_with(typed.trim_end_matches('s')))
        };
        let cure = match closest(typed, known.iter().copied()).or_else(abbreviated) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("the {what}s are: {}", known.join(", ")),
        };
        self.at(
            span,
            Diagnostic::error(format!("unknown {what} `{typed}`")).help(cure),
        )
    }

    fn name(&self, name: Spanned<String>) -> Result<String> {
        let text = name.get_ref();
        if text.is_empty()
            || !text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
        {
            let error =
                Diagnostic::error(format!("`{text}` cannot be part of a library's file name"));
            return Err(self.at(
                name.span(),
                error.help("use only letters, digits, `_` and `-`"),
            ));
        }
        Ok(name.into_inner())
    }

    fn sources(&self, paths: &Words) -> Result<Vec<SourceFile>> {
        let mut sources: Vec<SourceFile> = Vec::new();
        let mut listed = HashSet::new();
        for entry in paths {
            let path = entry.get_ref();
            let refuse = |message: String, cure: &str| {
                self.at(entry.span(), Diagnostic::error(message).help(cure))
            };
            let Some(file) = self
                .root
                .join(path)
                .canonicalize()
                .ok()
                .filter(|file| file.is_file())
            else {
                let cure = format!(
                    "list each file by name, with `/` between folders, starting from `{}`",
                    self.root.display()
                );
                return Err(refuse(format!("the source `{path}` does not exist"), &cure));
            };
            let Some(language) = Language::of(path) else {
                let cure = "sources end in .c, .cc, .cpp, .cxx or .cu; headers are found through `includes`";
                return Err(refuse(
                    format!("the language of `{path}` is not known"),
                    cure,
                ));
            };
            if sources.first().is_some_and(|first| {
                (first.language == Language::Cuda) != (language == Language::Cuda)
            }) {
                return Err(refuse(
                    "CUDA and OpenMP sources are mixed".into(),
                    "give each kind a manifest of its own",
                ));
            }
            if !listed.insert(file) {
                return Err(refuse(
                    format!("`{path}` is listed twice"),
                    "remove this entry",
                ));
            }
            sources.push(SourceFile {
                path: path.clone(),
                language,
            });
        }
        if sources.is_empty() {
            return Err(
                Diagnostic::error(format!("`{}` lists no sources", self.file.display()))
                    .help("add a line such as `sources = [\"src/a.c\"]`"),
            );
        }
        Ok(sources)
    }

    fn include(&self, folder: &Spanned<String>) -> Result<String> {
        if self.root.join(folder.get_ref()).is_dir() {
            return Ok(folder.get_ref().clone());
        }
        let error = Diagnostic::error(format!("the folder `{folder}` does not exist"))
            .help(format!("paths start from `{}`", self.root.display()));
        Err(self.at(folder.span(), error))
    }

    fn export(&self, name: &Spanned<String>) -> Result<String> {
        let text = name.get_ref().trim();
        if text.is_empty()
            || !text
                .chars()
                .all(|c| c.is_alphanumeric() || "_.$*?".contains(c))
        {
            let error = Diagnostic::error(format!("`{text}` is neither a symbol nor a pattern"))
                .help(
                    "give one linker name to an entry, with `*` for any characters and `?` for one",
                );
            return Err(self.at(name.span(), error));
        }
        Ok(text.to_owned())
    }

    /// A table of names and values, or a list of `NAME=VALUE`.
    fn defines(&self, field: &Spanned<Value>) -> Result<BTreeMap<String, String>> {
        let pairs: Option<BTreeMap<_, _>> = match field.get_ref() {
            Value::Table(table) => table
                .iter()
                .map(|(name, value)| Some((name.clone(), scalar(value)?)))
                .collect(),
            Value::Array(list) => list
                .iter()
                .map(|entry| {
                    entry
                        .as_str()
                        .map(|entry| entry.split_once('=').unwrap_or((entry, "1")))
                })
                .map(|pair| pair.map(|(name, value)| (name.trim().to_owned(), value.to_owned())))
                .collect(),
            _ => None,
        };
        let checked = pairs
            .ok_or_else(|| {
                Diagnostic::error("cannot read these macros")
                    .help("write `defines = { NAME = 4, OTHER = \"text\" }`")
            })
            .and_then(|pairs| {
                pairs
                    .iter()
                    .try_for_each(|(name, value)| check_macro(name, value))
                    .map(|()| pairs)
            });
        checked.map_err(|error| self.at(field.span(), error))
    }

    /// A list of names or numbers, or one string as for `--arch`.
    fn architectures(&self, field: &Spanned<Value>) -> Result<ArchList> {
        let entries = field
            .get_ref()
            .as_array()
            .map_or(std::slice::from_ref(field.get_ref()), Vec::as_slice);
        let words: Vec<_> = entries
            .iter()
            .map(|entry| {
                entry
                    .as_str()
                    .map_or_else(|| entry.to_string(), str::to_owned)
            })
            .collect();
        words
            .join(",")
            .parse()
            .map_err(|error| self.at(field.span(), error))
    }

    /// Also whether nvcc's archive is wanted; `None` if only where there is an nvcc.
    fn outputs(
        &self,
        field: Option<Spanned<Words>>,
        is_cuda: bool,
    ) -> Result<(Forms, Option<bool>)> {
        let Some(field) = field else {
            return Ok((
                Forms {
                    bitcode: true,
                    archive: true,
                },
                None,
            ));
        };
        let mut wanted = [false; OUTPUTS.len()];
        for entry in field.get_ref() {
            let Some(index) = OUTPUTS
                .iter()
                .position(|name| name.eq_ignore_ascii_case(entry.get_ref()))
            else {
                return Err(self.unknown("output", entry.get_ref(), entry.span(), &OUTPUTS));
            };
            wanted[index] = true;
        }
        let error = match wanted {
            [false, false, false] => Diagnostic::error("no outputs are listed"),
            [_, _, true] if !is_cuda => Diagnostic::error("`nvcc-archive` needs CUDA sources"),
            [bitcode, archive, nvcc] => return Ok((Forms { bitcode, archive }, Some(nvcc))),
        };
        Err(self.at(
            field.span(),
            error.help("leave out `outputs` to get all that the sources allow"),
        ))
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Boolean(flag) => Some(u8::from(*flag).to_string()),
        Value::Integer(_) | Value::Float(_) => Some(value.to_string()),
        _ => None,
    }
}
