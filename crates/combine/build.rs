//! Compiles `rules/*.td` to Rust, and embeds their text for the prover and for explanations.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use gisel_rules::combine;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut files: Vec<PathBuf> =
        fs::read_dir("rules")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    files.sort();
    let (mut loader, mut sources) = (combine::loader(), String::new());
    for path in files {
        let name = format!("rules/{}", path.file_name().unwrap_or_default().display());
        loader = loader.embed(&name, fs::read_to_string(&path)?);
        sources += &format!("({name:?}, include_str!({:?})),\n", path.canonicalize()?);
    }
    let rules = combine::read_runnable(&loader.load_text("rules", "include \"rules/all.td\"")?)?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("rules.rs"), combine::emit(&rules))?;
    fs::write(out.join("sources.rs"), format!("&[{sources}]"))?;
    Ok(())
}
