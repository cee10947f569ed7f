//! `--launcher` with the real ccache and sccache: a second, fresh folder gets every compile from
//! the cache, and the same bytes as without one.

use std::net::TcpListener;

use serde_json::Value;

use crate::support::*;

/// Each has its own copy of the sources, as another checkout or machine would.
fn build_twice(project: &Project, launcher: &str, variables: &str) -> usize {
    let mut compiles = 0;
    for folder in ["first", "second"] {
        project.ok(&format!("cp -r \"$CHECKOUT/examples\" {folder}"));
        compiles = 0;
        for library in ["openmp-library", "cuda-library"] {
            let build = format!(
                "cd {folder}/{library} && {variables} devrt build --manifest . --cuda-path ~/no-nvcc"
            );
            let cached = project.built_by(&format!("{build} --launcher {launcher}"));
            assert!(
                !cached.run.stderr.contains("warning"),
                "{}",
                cached.run.stderr
            );
            compiles += cached.steps("compile").len();
            if folder == "second" {
                project.built_by(&format!("{build} --out plain"));
                let contents = |out| project.contents(&format!("{folder}/{library}/{out}"));
                assert_eq!(contents("build"), contents("plain"));
            }
        }
    }
    compiles
}

fn project() -> Project {
    let project = Project::new();
    project.link("no-nvcc/bin/ptxas", "/bin/true");
    project
}

#[test]
fn ccache_serves_a_second_fresh_folder() {
    let (project, variables) = (project(), "CCACHE_DIR=~/ccache");
    let compiles = build_twice(&project, "ccache", variables);
    let statistics = project
        .ok(&format!("{variables} ccache --print-stats"))
        .stdout;
    let hits = statistics
        .lines()
        .filter_map(|line| line.split_once("_cache_hit\t"));
    let hits: usize = hits.map(|(_, count)| count.parse::<usize>().unwrap()).sum();
    assert_eq!((hits, compiles), (10, 10), "{statistics}");
}

#[test]
fn sccache_serves_a_second_fresh_folder() {
    let project = project();
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    // The timeout ends the server if this test fails before it can.
    let variables =
        format!("SCCACHE_DIR=~/sccache SCCACHE_SERVER_PORT={port} SCCACHE_IDLE_TIMEOUT=60");
    project.ok(&format!("{variables} sccache --start-server"));
    let compiles = build_twice(&project, "sccache", &variables);
    let statistics = project
        .ok(&format!(
            "{variables} sccache --show-stats --stats-format json"
        ))
        .json();
    project.ok(&format!("{variables} sccache --stop-server"));
    let hits = statistics["stats"]["cache_hits"]["counts"]
        .as_object()
        .unwrap();
    let hits: u64 = hits.values().filter_map(Value::as_u64).sum();
    assert_eq!((hits, compiles), (10, 10), "{statistics}");
}

#[test]
fn a_launcher_may_have_arguments_and_must_exist() {
    let project = Project::library();
    project
        .refuses("devrt build --manifest . --launcher no-cache")
        .said("`no-cache` was not found");
    project.script("bin/note", "echo \"$1\" >>~/log; shift; exec \"$@\"");
    project.build("--launcher \"note 'two words'\"");
    assert_eq!(project.text("log"), "two words\n".repeat(4));
}
