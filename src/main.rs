//! The `marsilea` program.

// In a browser, the page calls the viewer's exports, and `proj4wkt` has taken the name `main`.
#![cfg_attr(target_arch = "wasm32", no_main)]

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    const COMMIT: Option<[u8; 40]> = cfg_select! {
        has_git_log => marsilea::cli::last_commit(include_bytes!("../.git/logs/HEAD")),
        _ => None,
    };
    marsilea::cli::main(COMMIT)
}

#[cfg(target_arch = "wasm32")]
use marsilea as _;
