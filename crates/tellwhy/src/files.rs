//! Small files that a person wrote.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tellwhy_server::api::MAX_BODY_BYTES;

/// `-` is standard input.
pub fn open(path: &Path) -> std::io::Result<Box<dyn Read>> {
    Ok(if path == Path::new("-") {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(path)?)
    })
}

pub fn read(path: &Path) -> Result<String> {
    let mut text = String::new();
    let decoded = |file| {
        encoding_rs_io::DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .build(file)
    };
    let read = open(path).and_then(|file| {
        decoded(file)
            .take(MAX_BODY_BYTES as u64)
            .read_to_string(&mut text)
    });
    let length = read.with_context(|| format!("cannot read {} as UTF-8 text", path.display()))?;
    ensure!(
        length < MAX_BODY_BYTES,
        "{} is over the limit of {} MiB",
        path.display(),
        MAX_BODY_BYTES >> 20
    );
    Ok(text)
}

pub fn read_toml<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    parse_toml(&read(path)?)
        .map_err(|fault| anyhow::anyhow!("{} is not valid TOML: {fault}", path.display()))
}

pub fn parse_toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|fault| {
        anyhow::anyhow!(tellwhy_model::toml_fault(
            text,
            fault.span(),
            fault.message()
        ))
    })
}
