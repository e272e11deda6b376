//! Compiles the console's islands to wasm, so that `cargo build` alone gives the whole product.

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

const WASM: &str = "wasm32-unknown-unknown";

fn main() -> Result<()> {
    for input in ["../frontend", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    ensure!(
        has_wasm_target()?,
        "Bawwab's console needs Rust's {WASM} target. Run `rustup target add {WASM}`, and try again."
    );
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // A folder of its own, since the cargo that runs this script has locked the usual one.
    let target = out.ancestors().nth(4).context("OUT_DIR is not in a target folder")?;
    let target = target.join("frontend");

    let built = Command::new(env::var("CARGO")?)
        .args(["build", "--package", "bawwab-frontend", "--profile", "wasm", "--target", WASM])
        .args(["--locked", "--target-dir"])
        .arg(&target)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(built.success(), "cannot build the console for {WASM}");

    Bindgen::new()
        .input_path(target.join(WASM).join("wasm/bawwab_frontend.wasm"))
        .out_name("islands")
        .web(true)?
        .omit_default_module_path(false)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(out)
}

fn has_wasm_target() -> Result<bool> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    let printed = rustc.args(["--print", "target-libdir", "--target", WASM]).output()?.stdout;
    Ok(Path::new(String::from_utf8(printed)?.trim()).is_dir())
}
