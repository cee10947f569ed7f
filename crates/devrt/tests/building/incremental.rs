//! What runs again after a change, and what does not.

use crate::support::*;

#[test]
fn a_second_build_runs_no_step_even_after_a_touch_or_a_move() {
    let project = Project::library();
    let first = project.build("");
    assert_eq!(first.status(), "built");
    assert_eq!(first.report["version"], 1);
    assert_eq!(first.report["steps_run"], first.report["steps_total"]);
    for output in first.report["outputs"].as_array().unwrap() {
        assert!(project.has(output.as_str().unwrap()));
    }
    let before = project.times("build");

    project.build("").assert_up_to_date();
    project.ok("touch *.c *.h devrt.toml");
    project.build("").assert_up_to_date();
    project.ok("mv build moved");
    project.build("--out moved").assert_up_to_date();
    assert_eq!(project.times("moved"), before);
}

#[test]
fn a_changed_header_rebuilds_only_its_users_whatever_its_time() {
    let project = Project::library();
    project.build("");
    project.ok("cp -p one.h old.h && echo '#define ONE 3003' >one.h && touch -r old.h one.h");
    let again = project.build("").said("one.h changed");
    assert_eq!(
        again.steps("compile"),
        ["compile one.c for sm_80", "compile one.c for the host"]
    );
    assert!(project.ir(TINY).contains("ret i32 3003"));
}

#[test]
fn a_header_that_is_no_longer_included_may_be_deleted() {
    let project = Project::library();
    project.build("");
    project.ok("rm one.h && sed -i 's/#include.*/#define ONE 7007/' one.c");
    project.build("");
    assert!(project.ir(TINY).contains("ret i32 7007"));
    project.build("").assert_up_to_date();
}

#[test]
fn a_change_that_compiles_to_the_same_bytes_stops_there() {
    let project = Project::library();
    project.build("");
    let before = project.times("build");
    project.ok("echo '// a remark' >>two.h");
    let again = project.build("");
    assert!(again.steps("compile").contains(&"compile two.c for sm_80"));
    assert!(again.steps("link").is_empty(), "{}", again.run.stderr);
    assert_eq!(project.times("build"), before);
}

#[test]
fn adding_an_architecture_builds_only_that_and_the_archive() {
    let project = Project::library();
    project.build("--arch sm_80");
    let more = project.build("--arch sm_80,sm_90");
    assert_eq!(
        more.steps("compile"),
        ["compile one.c for sm_90", "compile two.c for sm_90"]
    );
    assert_eq!(more.steps("optimise"), ["optimise sm_90"]);
    assert_eq!(
        more.steps("write"),
        [
            "write devrt.json",
            "write lib/libtiny-nvptx-sm_90.bc",
            "write lib/libtiny.devicertl.a"
        ]
    );

    let fewer = project.build("--arch sm_90");
    assert!(fewer.steps("compile").is_empty());
    project.build("--arch sm_90 --out clean");
    assert_eq!(project.contents("build"), project.contents("clean"));
}

#[test]
fn a_changed_or_deleted_output_is_put_back() {
    let project = Project::library();
    project.build("");
    let whole = project.contents("build");
    project.ok(&format!("echo junk >{TINY} && rm build/devrt.cfg"));
    let again = project.build("").said("write devrt.cfg: it is missing");
    assert_eq!(again.report["steps_run"], 2);
    assert_eq!(project.contents("build"), whole);
}

#[test]
fn a_dry_run_lists_the_steps_and_writes_nothing() {
    let project = Project::library();
    let rehearsal = project
        .build("-n")
        .said("compile one.c for sm_80: it has not been built");
    assert_eq!(rehearsal.status(), "out-of-date");
    assert!(!project.has("build"));

    project.build("");
    project.build("-n").assert_up_to_date();
    let before = project.contents("build");
    project.write("two.h", "#define TWO 5\n");
    let rehearsal = project.build("-n");
    assert_eq!(project.contents("build"), before);
    let real = project.build("");
    for verb in ["compile", "link", "optimise", "archive", "write lib"] {
        assert_eq!(rehearsal.steps(verb), real.steps(verb));
    }
}

#[test]
fn the_same_sources_give_the_same_bytes_from_any_folder_into_any_folder() {
    let project = Project::library();
    project.ok("sed -i 's/return ONE/return *__FILE__ + ONE/' one.c && mkdir -p far/away && cp *.[ch] devrt.toml far/away");
    for variant in ["", "--debug"] {
        project.build(&format!("--arch sm_80,gfx90a {variant} --out first"));
        project.built_by(&format!(
            "cd far && devrt build --manifest away --arch sm_80,gfx90a {variant} -j1 --out ../other/place"
        ));
        assert_eq!(project.contents("first"), project.contents("other/place"));
    }
}

#[test]
fn a_progress_bar_is_drawn_only_on_a_terminal() {
    let project = Project::library();
    let on_terminal =
        "TERM=xterm script -qec 'stty cols 100 rows 24; devrt build --manifest .' /dev/null";
    project
        .ok(on_terminal)
        .printed("[=")
        .printed("built `build`");
    project
        .ok("TERM=xterm devrt build --manifest . --out piped")
        .never_said("[=")
        .never_said("\x1b");
}
