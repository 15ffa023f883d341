//! The `marsilea` program.

fn main() -> std::process::ExitCode {
    marsilea::cli::main()
}
