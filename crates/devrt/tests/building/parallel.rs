//! How many steps run at once.

use crate::support::*;

/// Runs `line`, which builds with `--launcher gate`, and returns the most compiles that ran at
/// once. None starts its work until `expected` are there, so a build that runs fewer fails.
fn most_at_once(line: &str, expected: usize) -> usize {
    let project = Project::library();
    project.write(
        "Makefile",
        "all:\n\t+devrt build --manifest . --arch 80,90 --launcher gate\n",
    );
    project.script(
        "bin/gate",
        &format!(
            "mkdir -p ~/running && touch ~/running/$$\n\
             [ $(ls ~/running | wc -l | tee -a ~/counts) -lt {expected} ] || touch ~/open\n\
             timeout 60 sh -c 'until [ -e ~/open ]; do sleep 0.02; done' && \"$@\" && rm ~/running/$$"
        ),
    );
    project.ok(line);
    project
        .text("counts")
        .lines()
        .map(|count| count.parse().unwrap())
        .max()
        .unwrap()
}

#[test]
fn the_jobs_option_sets_the_number() {
    for jobs in [1, 4] {
        let line = format!("devrt build --manifest . --arch 80,90 --launcher gate -j{jobs}");
        assert_eq!(most_at_once(&line, jobs), jobs);
    }
}

#[test]
fn makes_jobserver_sets_the_number_and_gets_its_tokens_back() {
    assert_eq!(most_at_once("make -j3 2>&1 | (! grep -i jobserver)", 3), 3);
}

#[test]
fn a_jobserver_that_make_did_not_pass_on_is_ignored() {
    let project = Project::library();
    let build = project.built_by("MAKEFLAGS='-j8 --jobserver-auth=40,41' devrt build --manifest .");
    assert_eq!(build.status(), "built");
}
