//! `devrt install` and `uninstall`. A file that devrt did not write is never lost.

use crate::support::*;

const INSTALLED: &str = "prefix/lib/libtiny-nvptx-sm_80.bc";

fn built() -> Project {
    let project = Project::library();
    project.build("");
    project
}

#[test]
fn a_prefix_gets_the_build_and_uninstall_leaves_what_was_there() {
    let project = built();
    project.write("prefix/lib/libother.so", "other");
    let before = project.contents("prefix");
    project.ok("devrt install --prefix prefix");
    let installed = project.contents("prefix");
    assert!(
        project
            .contents("build")
            .iter()
            .all(|(name, bytes)| installed[name] == *bytes)
    );
    project
        .ok("devrt flags --out prefix")
        .printed("prefix/devrt.cfg");
    project
        .ok("devrt install --prefix prefix")
        .said("up to date")
        .never_said("installed");

    project.ok("rm -r build && devrt uninstall --prefix prefix");
    assert_eq!(project.contents("prefix"), before);
    project
        .ok("devrt uninstall --prefix prefix")
        .said("nothing installed");
}

#[test]
fn destdir_goes_before_the_prefix() {
    let project = built();
    project.ok("DESTDIR=stage devrt install --prefix ~/prefix");
    let staged = format!("stage{}", project.path(INSTALLED).display());
    assert!(project.has(&staged) && !project.has("prefix"));
    project.ok("DESTDIR=stage devrt uninstall --prefix ~/prefix");
    assert!(project.contents("stage").is_empty());
}

#[test]
fn anothers_file_is_replaced_only_by_force_and_then_brought_back() {
    let project = built();
    project.write(INSTALLED, "the distribution's");
    let before = project.contents("prefix");
    project
        .run("devrt install --prefix prefix")
        .exited(1)
        .said("libtiny-nvptx-sm_80.bc")
        .said("--force");
    assert_eq!(project.contents("prefix"), before);

    project.ok("devrt install --prefix prefix --force");
    assert_eq!(project.read(INSTALLED), project.read(TINY));
    project
        .ok("devrt uninstall --prefix prefix")
        .said("restored");
    assert_eq!(project.contents("prefix"), before);
}

#[test]
fn a_file_changed_since_it_was_installed_is_no_longer_ours() {
    let project = built();
    project.ok("devrt install --prefix prefix");
    project.write(INSTALLED, "edited");
    project.run("devrt install --prefix prefix").exited(1);
    project
        .ok("devrt uninstall --prefix prefix")
        .said("so it stays");
    assert_eq!(project.text(INSTALLED), "edited");
    assert_eq!(project.contents("prefix").len(), 1);
}

#[test]
fn a_new_build_replaces_our_own_files_and_drops_those_it_lacks() {
    let project = built();
    project.ok("devrt install --prefix prefix");
    project.build("--arch sm_90");
    project.ok("devrt install --prefix prefix");
    let mut installed = project.contents("prefix");
    installed.remove("lib/.devrt-installed");
    assert_eq!(installed, project.contents("build"));
}

#[test]
fn what_cannot_be_done_safely_is_refused() {
    let project = built();
    let refused = |line| project.run(line).exited(1).said("help: ");
    refused("devrt install --out nowhere --prefix prefix").said("no finished build");
    refused("devrt flags --out nowhere").said("no finished build");
    refused("devrt flags --arch sm_90").said("sm_90");
    refused("devrt install --prefix build").said("output folder itself");
    refused("DESTDIR=stage devrt install --clang clang-19").said("for clang 22");
    project.ok("devrt install --prefix prefix && echo >>prefix/lib/.devrt-installed");
    refused("devrt uninstall --prefix prefix").said("damaged");
    assert!(project.has(INSTALLED));
}

/// These texts are what release 0.1 wrote. Later releases must go on reading them.
#[test]
fn version_1_of_the_stored_formats_is_read() {
    let project = Project::new();
    project.ok("cp -r \"$FIXTURES/version-1\" prefix && mv prefix/lib/installed prefix/lib/.devrt-installed");
    project
        .ok("devrt flags --out prefix")
        .printed("--offload-arch=sm_80 --config=");
    project.ok("devrt uninstall --prefix prefix");
    assert!(!project.has("prefix"));
}
