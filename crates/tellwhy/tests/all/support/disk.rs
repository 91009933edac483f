//! What someone who took the data folder could read.

use std::path::{Path, PathBuf};

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_in(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// The bytes, and each zstd frame that begins anywhere in them. Parquet's pages are such frames.
fn unpacked(bytes: Vec<u8>) -> Vec<Vec<u8>> {
    let starts = (0..bytes.len()).filter(|at| bytes[*at..].starts_with(&[0x28, 0xb5, 0x2f, 0xfd]));
    let frames = starts.filter_map(|at| {
        let mut plain = Vec::new();
        std::io::copy(
            &mut zstd::Decoder::new(&bytes[at..]).ok()?.single_frame(),
            &mut plain,
        )
        .ok()?;
        Some(plain)
    });
    let mut all: Vec<_> = frames.flat_map(unpacked).collect();
    all.push(bytes);
    all
}

/// Each match of the pattern in the folder, with its file.
pub fn found_in(folder: &Path, pattern: &str) -> Vec<String> {
    let pattern = regex::bytes::Regex::new(pattern).unwrap();
    let mut found = Vec::new();
    for file in files_in(folder) {
        for bytes in unpacked(std::fs::read(&file).unwrap_or_default()) {
            found.extend(pattern.find_iter(&bytes).map(|hit| {
                format!(
                    "{} in {}",
                    String::from_utf8_lossy(hit.as_bytes()),
                    file.display()
                )
            }));
        }
    }
    found.sort();
    found.dedup();
    found
}

/// The size of all the sealed text.
pub fn text_bytes(folder: &Path) -> u64 {
    let packs = files_in(folder)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|ending| ending == "text"));
    packs.map(|file| file.metadata().unwrap().len()).sum()
}

/// Words that do not compress, so that the size of a pack shows whether they are in it.
pub fn noise(seed: u64, bytes: usize) -> String {
    let numbers = std::iter::successors(Some(seed + 1), |x| {
        Some(x.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1))
    });
    numbers
        .skip(3)
        .take(bytes)
        .enumerate()
        .map(|(at, x)| {
            if at % 9 == 8 {
                ' '
            } else {
                char::from(b'a' + ((x >> 33) % 26) as u8)
            }
        })
        .collect()
}
