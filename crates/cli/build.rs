//! Lists the window's pages for `coppice web`. If they cannot be built, it records why, and the command
//! still builds.

#[path = "../../scripts/build_pages.rs"]
mod build_pages;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_below(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let top = Path::new("../..").canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let pages = top.join("ui/dist");
    println!("cargo::rerun-if-changed={}", pages.display());
    let built = match build_pages::ensure(&top) {
        Ok(()) => {
            let mut entries = String::new();
            for file in files_below(&pages)? {
                entries += &format!("({:?}, include_bytes!({file:?})),", file.strip_prefix(&pages)?);
            }
            format!("Ok(&[{entries}])")
        }
        Err(why) => {
            println!(
                "cargo::warning=This build will lack `coppice web`, which needs Node 20.19 or later: {why}"
            );
            // A missing file has the next build try again. Cargo ignores those in a checkout of its own.
            println!("cargo::rerun-if-changed={}", out.join("never-written").display());
            format!("Err({why:?})")
        }
    };
    Ok(fs::write(out.join("pages.rs"), built)?)
}
