//! Records what the program is built from, and by what.
//!
//! Whenever this script runs, the whole library is compiled again, so it does not watch for commits
//! if it can help it. Instead `src/main.rs` includes git's log of `HEAD`, and a commit only relinks
//! the program.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

fn main() {
    let variable = |name| env::var(name).unwrap_or_default();
    let compiler = printed(&variable("RUSTC"), &["--version"]).unwrap_or_default();
    println!("cargo::rustc-env=MARSILEA_COMPILER={compiler}");
    let (target, level) = (variable("TARGET"), variable("OPT_LEVEL"));
    let build = format!("{}, opt-level {level}, {target}", variable("PROFILE"));
    println!("cargo::rustc-env=MARSILEA_BUILD={build}");

    println!("cargo::rustc-check-cfg=cfg(has_git_log)");
    println!("cargo::rerun-if-env-changed=MARSILEA_COMMIT");
    let stated = Some(variable("MARSILEA_COMMIT")).filter(|it| !it.is_empty());
    if let Some(commit) = stated.or_else(of_package).or_else(of_checkout) {
        println!("cargo::rustc-env=MARSILEA_BUILT_COMMIT={commit}");
    }
}

/// What `cargo package` has noted.
fn of_package() -> Option<String> {
    let text = fs::read_to_string(".cargo_vcs_info.json").ok()?;
    let mut strings = text.split('"').skip_while(|it| *it != "sha1");
    strings.nth(2).map(str::to_owned)
}

/// Nothing if the program can read the commit for itself, or these sources are no repository's top.
fn of_checkout() -> Option<String> {
    if Path::new(".git/logs/HEAD").is_file() {
        // A commit leaves this file alone, and its loss says that the log is gone too.
        println!("cargo::rerun-if-changed=.git/config");
        println!("cargo::rustc-cfg=has_git_log");
        return None;
    }
    Path::new(".git").exists().then_some(())?;
    let branch = printed("git", &["symbolic-ref", "HEAD"]);
    for name in ["HEAD", "logs/HEAD"].into_iter().chain(branch.as_deref()) {
        let path = printed("git", &["rev-parse", "--git-path", name])?;
        if Path::new(&path).exists() {
            println!("cargo::rerun-if-changed={path}");
        }
    }
    printed("git", &["rev-parse", "HEAD"])
}

fn printed(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    output.status.success().then(|| text.trim().to_owned())
}
