//! The files name their catalog. Any other would disown them, and they would be swept away.

use crate::catalog::Catalog;
use crate::files::Files;
use crate::{Error, Result};

const FILE: &str = "CATALOG";

pub async fn read(files: &Files) -> Result<Option<String>> {
    Ok(files
        .get(FILE)
        .await?
        .map(|mark| String::from_utf8_lossy(&mark).trim().to_owned())
        .filter(|mark| !mark.is_empty()))
}

pub async fn write(files: &Files, identity: &str) -> Result<()> {
    files.put(FILE, format!("{identity}\n").into()).await?;
    files.sync(vec![FILE.into()]).await
}

/// False if the files have no mark yet, and should be given one.
pub async fn check(files: &Files, catalog: &Catalog) -> Result<bool> {
    let mut expects_files = false;
    for (project, _) in catalog.projects().await? {
        expects_files |= catalog.snapshot(project).await?.next_seq > 1;
    }
    match read(files).await? {
        None if !expects_files => Ok(false),
        mark if mark == catalog.identity().await? => Ok(true),
        _ => Err(Error::Storage(format!(
            "the files in {} do not belong with this catalog, or are a copy that was not finished; \
             give the --store and --catalog that were used together. Nothing was changed",
            files.place
        ))),
    }
}
