//! The deck reader finds its built-in decks from the manifest's folder, which must be marsilea's.

fn main() {
    println!(
        "cargo::rustc-env=CARGO_MANIFEST_DIR={}/..",
        env!("CARGO_MANIFEST_DIR")
    );
}
