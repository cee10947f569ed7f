//! Reads a file of suppressions. Each line is `RULE [FILE[:LINE[-LINE]] [VARIABLE]]`, `version 1`,
//! a comment or blank.

use std::ops::{Range, RangeInclusive};
use std::path::Path;

use devrt_finding::Rule;
use devrt_toolchain::{Diagnostic, Result, closest};
use wildmatch::WildMatch;

use super::fields::{self, Field};
use super::{Suppression, without_spaces};
use crate::text::printable;

const FORMAT_VERSION: u32 = 1;
const FORM: &str = "a line is RULE [FILE[:LINE] [VARIABLE]], as in `race src/grid.c:42 sum`";

/// What is wrong, and where in the line.
type Mistake = (Diagnostic, Range<usize>);

pub fn file(path: &Path, text: &str) -> Result<Vec<Suppression>> {
    if text.contains('\0') {
        let message = format!("`{}` is not a text file", path.display());
        return Err(Diagnostic::error(message).help(format!("save it as plain text: {FORM}")));
    }
    let mut all = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let line = printable(line);
        all.extend(self::line(&line, number).map_err(|(error, span)| {
            let start = number - 1;
            let source = "\n".repeat(start) + &line;
            error.label(path, &source, start + span.start..start + span.end)
        })?);
    }
    Ok(all)
}

fn line(line: &str, number: usize) -> Result<Option<Suppression>, Mistake> {
    let fields = fields::split(line).map_err(|span| {
        let error = Diagnostic::error("a quotation mark is not closed");
        (error.help("close it on the same line"), span)
    })?;
    let Some((first, others)) = fields.split_first() else {
        return Ok(None);
    };
    let word = first.text.to_lowercase();
    if let Some(joined) = word.strip_prefix("version") {
        let version =
            String::from_iter([joined].into_iter().chain(others.iter().map(|it| it.text)));
        return check_version(&version)
            .map_err(|error| (error, 0..line.len()))
            .map(|()| None);
    }
    // The heading of a table.
    if word == "rule" {
        return Ok(None);
    }
    let rules = rules(&word).map_err(|error| (error, first.span.clone()))?;
    check_columns(first, others)?;
    let given = |index: usize| others.get(index).filter(|it| !["", "*"].contains(&it.text));
    let place =
        given(0).map(|field| place(field.text).map_err(|error| (error, field.span.clone())));
    let (file, lines) = place.transpose()?.unzip();
    Ok(Some(Suppression {
        rules,
        file,
        lines: lines.flatten(),
        variable: given(1).map(|field| WildMatch::new(&without_spaces(field.text))),
        typed: line.trim().to_owned(),
        number,
    }))
}

fn check_version(text: &str) -> Result<()> {
    let number = text.trim_start_matches([':', '=']);
    match number.strip_suffix(".0").unwrap_or(number).parse() {
        Ok(FORMAT_VERSION) => Ok(()),
        Ok(later) if later > FORMAT_VERSION => Err(Diagnostic::error(format!(
            "these suppressions are in format {later}, and this devrt reads format {FORMAT_VERSION}"
        ))
        .help("use a later devrt")),
        _ => Err(Diagnostic::error("this is no version of the format")
            .help(format!("write `version {FORMAT_VERSION}`"))),
    }
}

fn rules(word: &str) -> Result<Vec<Rule>> {
    // As a report has it, or as the start of a list.
    let name = (word.strip_suffix(']').and_then(|it| it.split_once('[')))
        .map_or(word.trim_end_matches(':'), |(_level, name)| name);
    let letters = |name: &str| name.replace(['-', '_', ' ', '–', '‑'], "");
    let pattern = WildMatch::new(&letters(name));
    let mut rules = Vec::from(Rule::ALL);
    rules.retain(|rule| pattern.matches(&letters(rule.name())));
    if !rules.is_empty() {
        return Ok(rules);
    }
    let names = Rule::ALL.map(Rule::name);
    let message = match word {
        "" => "the line names no rule".into(),
        _ => format!("there is no rule `{word}`"),
    };
    let error = Diagnostic::error(message)
        .note(format!("the rules are {}, or * for all", names.join(", ")));
    Err(match closest(name, names) {
        Some(near) => error.help(format!("did you mean `{near}`?")),
        None => error.help(format!("{FORM}; a comment starts with `#`")),
    })
}

/// Refuses the slips with which a line would be read, but never match.
fn check_columns(rule: &Field, others: &[Field]) -> Result<(), Mistake> {
    let rule = rule.text;
    let mistake = |field: &Field, message: String, help: String| {
        Err((Diagnostic::error(message).help(help), field.span.clone()))
    };
    match others {
        [file, line, ..] if line_range(line.text).is_some() => mistake(
            line,
            format!("`{}` stands where the variable goes", line.text),
            format!("join a line to its file: `{}:{}`", file.text.trim_end_matches(':'), line.text),
        ),
        [word, ..] if is_like_a_variable(word.text) => mistake(
            word,
            format!("`{}` stands where the file goes", word.text),
            format!(
                "for a variable in any file, write `{rule} * {0}`; for a folder, `{rule} {0}/`",
                word.text
            ),
        ),
        [_, _, extra, ..] => mistake(
            extra,
            "a suppression has only a rule, a place and a variable".into(),
            "put a reason after `#`, another variable on a line of its own, and a name with spaces \
             in quotes"
                .into(),
        ),
        _ => Ok(()),
    }
}

fn is_like_a_variable(text: &str) -> bool {
    let name = text.split('[').next().unwrap_or_default();
    let is_item = text.ends_with(']') || name == text;
    is_item && !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn place(text: &str) -> Result<(WildMatch, Option<RangeInclusive<u32>>)> {
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    let (file, lines) = match text.rsplit_once(':') {
        Some((before, last)) if !last.contains(['/', '\\', '.']) => match before.rsplit_once(':') {
            // A report gives a column too.
            Some((file, line)) if is_number(line) && is_number(last) => (file, Some(line)),
            _ => (before, Some(last).filter(|last| !["", "*"].contains(last))),
        },
        _ => (text, None),
    };
    let lines = lines.map(|text| {
        line_range(text).ok_or_else(|| {
            Diagnostic::error(format!("`{text}` is neither a line nor a range of lines"))
                .help("write it as in `grid.c:42` or `grid.c:40-45`")
        })
    });
    // Any end of a path may match, so the way up to it says nothing.
    let mut file = file.replace('\\', "/").replace("**/", "*");
    while let Some(rest) = file.strip_prefix("./").or(file.strip_prefix("../")) {
        file = rest.to_owned();
    }
    if file.is_empty() || file.ends_with('/') {
        file.push('*');
    }
    Ok((WildMatch::new(&file), lines.transpose()?))
}

fn line_range(text: &str) -> Option<RangeInclusive<u32>> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    let range = first.trim().parse().ok()?..=last.trim().parse().ok()?;
    (*range.start() > 0 && !range.is_empty()).then_some(range)
}
