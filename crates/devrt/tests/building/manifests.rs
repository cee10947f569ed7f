//! `devrt.toml` as people write it, well and badly.

use crate::support::*;

const BUILD: &str = "devrt build --manifest devrt.toml";

#[test]
fn crlf_a_bom_and_other_spellings_give_the_clean_result() {
    let project = Project::library();
    let clean = format!(
        "{MANIFEST}architectures = [\"sm_80\", \"sm_90\"]\ndefines = {{ A = 1, B = \"x\" }}\n"
    );
    project.write("devrt.toml", &clean);
    project.build("");
    for variant in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        format!("\n# A remark\nversion = 1\n\n{}", clean.trim_end()),
        format!("{MANIFEST}architectures = \"9.0; 8.0\"\ndefines = [\"A\", \"B=x\"]\n"),
        format!("{MANIFEST}architectures = [80, 9.0]\n[defines]\nA = true\nB = 'x'\n"),
    ] {
        project.write("devrt.toml", &variant);
        project.build("").assert_up_to_date();
    }
}

#[test]
fn each_mistake_is_shown_at_its_line_with_a_cure() {
    let project = Project::library();
    project.write("three.cu", "");
    let sources = "sources = [\"one.c\"]";
    for (first, second, message) in [
        (sources, "include = [\".\"]", "did you mean `includes`?"),
        (sources, "Exports = [\"one\"]", "did you mean `exports`?"),
        (sources, "arch = \"sm_80\"", "did you mean `architectures`?"),
        (sources, "colour = 1", "the keys are: version, name,"),
        (sources, "outputs = [\"bitcod\"]", "did you mean `bitcode`?"),
        (
            sources,
            "outputs = [\"nvcc-archive\"]",
            "needs CUDA sources",
        ),
        (sources, "version = 2", "upgrade devrt"),
        (sources, "name = \"../up\"", "file name"),
        (
            sources,
            "includes = [\"absent\"]",
            "`absent` does not exist",
        ),
        (sources, "defines = { \"a b\" = 1 }", "name of a macro"),
        (
            sources,
            "architectures = [\"volta\"]",
            "unknown architecture `volta`",
        ),
        (sources, "flags = [\"-O1\"", "cannot read the manifest"),
        ("", "sources = [\"absent.c\"]", "`absent.c` does not exist"),
        ("", "sources = [\"one.h\"]", "language of `one.h`"),
        ("", "sources = [\"one.c\", \"./one.c\"]", "listed twice"),
        ("", "sources = [\"one.c\", \"three.cu\"]", "are mixed"),
    ] {
        project.write("devrt.toml", format!("{first}\n{second}"));
        project.refuses(BUILD).said("devrt.toml:2:").said(message);
    }
    project.write("devrt.toml", "");
    project.refuses(BUILD).said("lists no sources");
    project.write("devrt.toml", b"\xff\xfen\0a\0");
    project.refuses(BUILD).said("not UTF-8");
    project
        .refuses("devrt build --manifest absent.toml")
        .said("absent.toml");
}

#[test]
fn a_manifest_past_the_limits_of_size_or_nesting_is_refused() {
    let project = Project::library();
    let padded = |size: usize| format!("{MANIFEST}#{}", "-".repeat(size - MANIFEST.len() - 1));
    project.write("devrt.toml", padded(1 << 20));
    project.build("-n");
    project.write("devrt.toml", padded((1 << 20) + 1));
    project.refuses(BUILD).said("1 MiB");
    project
        .refuses("devrt build --manifest /dev/zero")
        .said("1 MiB");
    for nested in [
        format!(
            "architectures = {}{}",
            "[".repeat(100_000),
            "]".repeat(100_000)
        ),
        format!(
            "defines = {}1{}",
            "{a=".repeat(100_000),
            "}".repeat(100_000)
        ),
        format!("defines{} = 1", ".a".repeat(100_000)),
    ] {
        project.write("devrt.toml", format!("{MANIFEST}{nested}"));
        let refusal = project.refuses(BUILD).said("80 levels");
        assert!(refusal.stderr.len() < 2000);
    }
}

#[test]
fn exports_hide_the_rest_and_a_slip_in_them_is_an_error() {
    let project = Project::library();
    project.write("devrt.toml", format!("{MANIFEST}exports = [\"t*\"]"));
    project.build("");
    assert_eq!(Vec::from_iter(project.symbols(TINY)), ["T two"]);
    project.write("devrt.toml", format!("{MANIFEST}exports = [\"twoo\"]"));
    project.run(BUILD).exited(1).said("did you mean `two`?");
}

#[test]
fn outputs_includes_defines_and_flags_take_effect() {
    let project = Project::library();
    project.ok("mkdir headers && rm one.h && echo '#define ONE (A + B + C)' >headers/one.h");
    let settings = "outputs = [\"bitcode\"]\nincludes = [\"headers\"]\ndefines = { A = 1, B = 2 }\nflags = [\"-DC=400\"]";
    project.write("devrt.toml", format!("{MANIFEST}{settings}"));
    project.build("-D B=20");
    assert!(project.ir(TINY).contains("ret i32 421"));
    assert_eq!(
        Vec::from_iter(project.contents("build/lib").into_keys()),
        ["libtiny-nvptx-sm_80.bc"]
    );

    project.write(
        "devrt.toml",
        format!("{MANIFEST}flags = [\"-fno-such-flag\"]"),
    );
    project
        .run(BUILD)
        .exited(1)
        .said("-fno-such-flag")
        .said("help: ");
}

#[test]
fn clang_15_builds_a_manifest_for_both_vendors() {
    let project = Project::library();
    project.build("--clang clang-15 --arch sm_80,gfx90a");
    assert!(
        project
            .symbols("build/lib/libtiny-amdgpu-gfx90a.bc")
            .contains("T one")
    );
}
