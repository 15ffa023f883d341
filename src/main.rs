//! The `marsilea` program.

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    marsilea::cli::main()
}

/// In a browser, the page calls the viewer's exports.
#[cfg(target_arch = "wasm32")]
fn main() {
    use marsilea as _;
}
