//! Builds `web/` with npm. It works on a copy in `OUT_DIR`, so that a build writes nothing into the
//! source.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SOURCES: [&str; 7] = [
    "package.json",
    "package-lock.json",
    "index.html",
    "vite.config.ts",
    "tsconfig.json",
    "src",
    "public",
];
const ADVICE: &str = "The web app needs Node.js 20.19 or later, with npm: https://nodejs.org. To build without it, set TELLWHY_NO_WEB=1";
const WITHOUT: &str = "<!doctype html><title>tellwhy</title><p>This binary was built with TELLWHY_NO_WEB, so it has no web app.";

fn main() {
    println!("cargo::rerun-if-env-changed=TELLWHY_NO_WEB");
    if let Err(error) = build(&PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default())) {
        println!("cargo::error=the web app cannot be built: {error}. {ADVICE}");
    }
}

fn build(out: &Path) -> io::Result<()> {
    let copy = out.join("web");
    let built = out.join("dist");
    _ = fs::remove_dir_all(&built);
    fs::create_dir_all(&built)?;
    if env::var_os("TELLWHY_NO_WEB").is_some_and(|value| !value.is_empty()) {
        fs::write(built.join("index.html"), WITHOUT)?;
    } else {
        copy_sources(Path::new("../../web"), &copy)?;
        let (lock, installed) = (
            fs::read(copy.join("package-lock.json"))?,
            copy.join("node_modules/installed-lock.json"),
        );
        if fs::read(&installed).ok().as_ref() != Some(&lock) {
            npm(
                &copy,
                &[
                    "ci",
                    "--include=dev",
                    "--ignore-scripts",
                    "--no-audit",
                    "--no-fund",
                ],
            )?;
            fs::write(installed, lock)?;
        }
        npm(&copy, &["run", "build", "--", "--outDir", "../dist"])?;
    }
    let entries = files_in(&built)?.into_iter().map(|file| {
        let name = file
            .strip_prefix(&built)
            .unwrap_or(&file)
            .to_string_lossy()
            .replace('\\', "/");
        format!("({name:?}, include_bytes!({file:?})),\n")
    });
    fs::write(
        out.join("files.rs"),
        format!("[{}]", entries.collect::<String>()),
    )
}

fn copy_sources(source: &Path, copy: &Path) -> io::Result<()> {
    for name in SOURCES
        .into_iter()
        .filter(|name| source.join(name).exists())
    {
        println!("cargo::rerun-if-changed={}", source.join(name).display());
        _ = fs::remove_dir_all(copy.join(name));
        for file in files_in(&source.join(name))? {
            let target = copy.join(file.strip_prefix(source).unwrap_or(&file));
            fs::create_dir_all(target.parent().unwrap_or(copy))?;
            fs::copy(file, target)?;
        }
    }
    Ok(())
}

fn files_in(path: &Path) -> io::Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let nested = fs::read_dir(path)?
        .map(|entry| files_in(&entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    Ok(nested.concat())
}

fn npm(folder: &Path, arguments: &[&str]) -> io::Result<()> {
    let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(arguments)
        .current_dir(folder)
        .stdout(io::stderr())
        .status();
    match status.map_err(|error| io::Error::other(format!("npm cannot be run ({error})")))? {
        status if status.success() => Ok(()),
        status => Err(io::Error::other(format!(
            "`npm {}` failed ({status})",
            arguments.join(" ")
        ))),
    }
}
