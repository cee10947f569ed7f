//! The rule `leak`: device memory that the program still holds at its exit.

use std::sync::atomic::Ordering::Relaxed;

use devrt_finding::{Finding, Rule};

use super::label::{Label, Mapped};
use super::table::Table;

/// Each is found only once, though a program may load images again after its last has gone.
pub fn take_all(table: &mut Table) -> Vec<Finding> {
    let mappings = table.mappings.values().filter(|mapping| {
        matches!(mapping.label, Label::Items { .. }) && !mapping.has_ended.swap(true, Relaxed)
    });
    let mut leaks = Vec::from_iter(mappings.map(|mapping| of_mapping(mapping.whole())));
    for block in table.blocks.values_mut() {
        if matches!(block.label, Label::Routine { .. }) && !block.has_ended {
            block.has_ended = true;
            leaks.push(of_block(block.label.describe(&block.addresses, None, None)));
        }
    }
    leaks
}

fn of_mapping(mapped: Mapped) -> Finding {
    let name = &mapped.name;
    let message = format!("`{name}` is still mapped when the program exits");
    let finding = Finding::new(Rule::Leak, message)
        .mention(mapped.directive, "it is mapped here")
        .help(format!(
            "match each `target enter data` with a `target exit data map(release: {name})`"
        ));
    Finding {
        bytes: mapped.addresses.end - mapped.addresses.start,
        variable: Some(mapped.name),
        ..finding
    }
}

fn of_block(block: Mapped) -> Finding {
    let finding = Finding::new(Rule::Leak, "memory from `omp_target_alloc` is never freed")
        .mention(block.directive, "it is allocated here")
        .help("pass it to `omp_target_free`");
    Finding {
        bytes: block.addresses.end - block.addresses.start,
        ..finding
    }
}
