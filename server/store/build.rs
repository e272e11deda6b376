//! Lists the files of `migrations`. `sqlx::migrate!` would do so too, but it needs a second build of
//! sqlx with all its drivers.

use std::{env, error::Error, fmt::Write, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = "../../migrations";
    println!("cargo::rerun-if-changed={folder}");
    let mut list = String::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let Some((version, about)) = name.strip_suffix(".sql").and_then(|it| it.split_once('_'))
        else {
            continue;
        };
        let (version, about) = (version.parse::<i64>()?, about.replace('_', " "));
        let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{folder}/{name}\")");
        writeln!(list, "({version}, {about:?}, include_str!({path})),")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("migrations.rs"), format!("[{list}]"))?)
}
