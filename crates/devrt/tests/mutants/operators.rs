//! The ways in which a correct program is given one mistake.

use std::ops::{Range, RangeInclusive};

use crate::source::{Clause, Directive, Source, words};

/// Takes the place of `ATOMIC_ADD` of `tests/programs/check.h`.
pub const PLAIN_ADD: &str = "-DPLAIN_ADD(variable,amount)=(void)((variable)+=(amount))";

pub struct Operator {
    pub name: &'static str,
    /// The rules that its mistakes can come under.
    pub rules: &'static [&'static str],
    find: fn(&Source, &Directive) -> Vec<Mutation>,
}

pub struct Mutation {
    pub span: Range<usize>,
    pub replacement: String,
    /// A finding is in the right place if it points into these lines or names one of `variables`.
    pub lines: RangeInclusive<u64>,
    pub variables: Vec<String>,
}

const RACE: &[&str] = &["race"];
const STALE: &[&str] = &["stale-device", "stale-host", "unwritten"];

const fn operator(
    name: &'static str,
    rules: &'static [&'static str],
    find: fn(&Source, &Directive) -> Vec<Mutation>,
) -> Operator {
    Operator { name, rules, find }
}

pub const ALL: &[Operator] = &[
    operator("drop-reduction", RACE, |s, d| {
        drop_clause(s, d, "reduction")
    }),
    operator("drop-private", RACE, |s, d| drop_clause(s, d, "private")),
    operator("drop-atomic", RACE, |s, d| drop_construct(s, d, "atomic")),
    operator("drop-critical", RACE, |s, d| {
        drop_construct(s, d, "critical")
    }),
    operator("drop-ordered", RACE, drop_ordered),
    operator("drop-barrier", RACE, |s, d| drop_wait(s, d, "barrier")),
    operator("add-nowait", RACE, add_nowait),
    operator("relax-atomic", RACE, relax_atomic),
    operator("drop-depend", RACE, drop_depend),
    operator("drop-taskwait", RACE, |s, d| drop_wait(s, d, "taskwait")),
    operator("drop-update", STALE, drop_update),
    operator("drop-always", STALE, |s, d| weaken_map(s, d, "always", "")),
    operator("tofrom-to-to", &["stale-host"], |s, d| {
        weaken_map(s, d, "tofrom", "to")
    }),
    operator("tofrom-to-from", STALE, |s, d| {
        weaken_map(s, d, "tofrom", "from")
    }),
    operator("to-to-alloc", STALE, |s, d| weaken_map(s, d, "to", "alloc")),
    operator("from-to-alloc", &["stale-host"], |s, d| {
        weaken_map(s, d, "from", "alloc")
    }),
];

impl Operator {
    /// In the order of the text.
    pub fn mutations(&self, source: &Source) -> Vec<Mutation> {
        let directives = source.directives();
        let mut all = Vec::from_iter(directives.iter().flat_map(|it| (self.find)(source, it)));
        if self.name == "drop-atomic" {
            all.extend(source.calls("ATOMIC_ADD").iter().map(|call| Mutation {
                replacement: format!("PLAIN_ADD({})", call.argument),
                ..dropped(&call.span, source.lines(call.span.clone()))
            }));
        }
        all.sort_by_key(|it| it.span.start);
        all
    }
}

fn dropped(span: &Range<usize>, lines: RangeInclusive<u64>) -> Mutation {
    Mutation {
        span: span.clone(),
        replacement: String::new(),
        lines,
        variables: Vec::new(),
    }
}

fn named<'d>(directive: &'d Directive, name: &str) -> impl Iterator<Item = &'d Clause<'d>> {
    directive.clauses.iter().filter(move |it| it.name == name)
}

fn drop_clause(source: &Source, directive: &Directive, name: &str) -> Vec<Mutation> {
    let each = |clause: &Clause| Mutation {
        variables: clause.variables(),
        ..dropped(&clause.span, source.construct(directive))
    };
    let clauses = named(directive, name).filter(|_| !directive.is("declare"));
    clauses.map(each).collect()
}

fn drop_construct(source: &Source, directive: &Directive, name: &str) -> Vec<Mutation> {
    let mutation = || dropped(&directive.span, source.construct(directive));
    Vec::from_iter(directive.is(name).then(mutation))
}

/// The race is between the code before it and the code after it.
fn drop_wait(source: &Source, directive: &Directive, name: &str) -> Vec<Mutation> {
    let mutation = || dropped(&directive.span, source.block_around(directive.span.start));
    Vec::from_iter(directive.is(name).then(mutation))
}

fn drop_ordered(source: &Source, directive: &Directive) -> Vec<Mutation> {
    let says = |word| (directive.clauses.iter()).any(|it| words(it.argument).any(|it| it == word));
    match (says("sink"), says("source")) {
        (true, _) => drop_wait(source, directive, "ordered"),
        // Without its source, a loop only hangs.
        (_, true) => Vec::new(),
        _ => drop_construct(source, directive, "ordered"),
    }
}

/// Drops the barrier at the end of a worksharing construct.
fn add_nowait(source: &Source, directive: &Directive) -> Vec<Mutation> {
    let shares_work = ["for", "single", "sections"].map(|it| directive.is(it));
    let applies =
        shares_work.contains(&true) && !directive.has("nowait") && !directive.has("copyprivate");
    let mutation = || Mutation {
        replacement: format!("{} nowait", source.quoted(directive.span.clone())),
        ..dropped(&directive.span, source.block_around(directive.span.start))
    };
    Vec::from_iter(applies.then(mutation))
}

/// The race is on what the atomic was to hand over, which is somewhere in its region.
fn relax_atomic(source: &Source, directive: &Directive) -> Vec<Mutation> {
    let line = *source.lines(directive.span.clone()).start();
    let each = |clause: &Clause| {
        let directives = source.directives();
        let regions = directives
            .iter()
            .filter(|it| it.is("target") && !it.has("update"));
        let mut around = regions.map(|it| source.construct(it));
        let lines = around.find(|it| it.contains(&line));
        Mutation {
            replacement: "relaxed".into(),
            ..dropped(
                &clause.span,
                lines.unwrap_or(source.block_around(clause.span.start)),
            )
        }
    };
    let orders = ["seq_cst", "acq_rel", "acquire", "release"].into_iter();
    let orders = orders.filter(|_| directive.is("atomic"));
    orders
        .flat_map(|it| named(directive, it))
        .map(each)
        .collect()
}

fn drop_depend(source: &Source, directive: &Directive) -> Vec<Mutation> {
    let each = |clause: &Clause| Mutation {
        variables: clause.variables(),
        ..dropped(&clause.span, governed(source, directive))
    };
    let applies = directive.is("task") || directive.is("target");
    let clauses = named(directive, "depend").filter(|_| applies);
    clauses.map(each).collect()
}

fn drop_update(source: &Source, directive: &Directive) -> Vec<Mutation> {
    let moved = named(directive, "to").chain(named(directive, "from"));
    let mutation = Mutation {
        variables: moved.flat_map(Clause::variables).collect(),
        ..dropped(&directive.span, source.lines(directive.span.clone()))
    };
    Vec::from_iter((directive.is("target") && directive.has("update")).then_some(mutation))
}

/// The finding must name the variable or the directive, not just lie in the region.
fn weaken_map(source: &Source, directive: &Directive, old: &str, new: &str) -> Vec<Mutation> {
    let each = |clause: &Clause| {
        let (modifiers, list) = clause.parts();
        words(modifiers).find(|&word| word == old)?;
        let kept = words(modifiers).map(|word| if word == old { new } else { word });
        let kept = Vec::from_iter(kept.filter(|it| !it.is_empty())).join(", ");
        Some(Mutation {
            replacement: format!("map({kept} : {list})"),
            variables: clause.variables(),
            ..dropped(&clause.span, source.lines(directive.span.clone()))
        })
    };
    named(directive, "map").filter_map(each).collect()
}

fn governed(source: &Source, directive: &Directive) -> RangeInclusive<u64> {
    match ["update", "enter", "exit"]
        .iter()
        .any(|it| directive.has(it))
    {
        true => source.lines(directive.span.clone()),
        false => source.construct(directive),
    }
}
