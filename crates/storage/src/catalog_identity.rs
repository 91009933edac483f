//! The files name their catalog and their format. Any other catalog would disown them, and they
//! would be swept away.

use crate::catalog::Catalog;
use crate::files::Files;
use crate::folder::FORMAT;
use crate::{Error, Result};

const FILE: &str = "CATALOG";

/// The catalog's identity, and the format. Format 1 has only the first line, and refuses files
/// that have two.
async fn read_mark(files: &Files) -> Result<Option<(String, u32)>> {
    let contents = files.get(FILE).await?.unwrap_or_default();
    let text = String::from_utf8_lossy(&contents);
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let Some(identity) = lines.next() else {
        return Ok(None);
    };
    match lines
        .next()
        .map_or(Some(1), |line| line.strip_prefix("format ")?.parse().ok())
    {
        Some(format) if format <= FORMAT => Ok(Some((identity.to_owned(), format))),
        Some(newer) => Err(Error::Storage(format!(
            "the files in {} have format {newer}, and this tellwhy reads up to {FORMAT}; upgrade tellwhy. Nothing was changed",
            files.place
        ))),
        None => Err(Error::damaged(FILE)),
    }
}

/// It fails for files of a newer format.
pub async fn read(files: &Files) -> Result<Option<String>> {
    Ok(read_mark(files).await?.map(|(identity, _)| identity))
}

pub async fn write(files: &Files, identity: &str) -> Result<()> {
    files
        .put(FILE, format!("{identity}\nformat {FORMAT}\n").into())
        .await?;
    files.sync(vec![FILE.into()]).await
}

/// False if the files have no mark yet, or that of an older format, and should be given one.
pub async fn check(files: &Files, catalog: &Catalog) -> Result<bool> {
    let mut expects_files = false;
    for (project, _) in catalog.projects().await? {
        expects_files |= catalog.snapshot(project).await?.next_seq > 1;
    }
    match read_mark(files).await? {
        None if !expects_files => Ok(false),
        Some((identity, format)) if Some(&identity) == catalog.identity().await?.as_ref() => {
            Ok(format == FORMAT)
        }
        _ => Err(Error::Storage(format!(
            "the files in {} do not belong with this catalog, or are a copy that was not finished; \
             give the --store and --catalog that were used together. Nothing was changed",
            files.place
        ))),
    }
}
