//! Storage through its public interface. None of it needs DataFusion.

#![allow(clippy::unwrap_used, clippy::panic)]

mod checked_reads;
mod encryption;
mod folder;

use std::path::Path;

use tellwhy_storage::folder::{Folder, Opened};

fn held(path: &Path) -> Folder {
    match Folder::open(path).unwrap() {
        Opened::Held(folder) => folder,
        other => panic!("{other:?}"),
    }
}
