//! Where the master key goes when a backup is made. A backup that held it would give its text to
//! whoever has the copy, and one whose key nobody kept could not be opened.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tellwhy_pipeline::Pipeline;
use tellwhy_storage::folder::{private_file, sync_folder};

use crate::{Error, ProjectId, Result};

const SETTING: &str = "saved_master_key";

#[derive(Serialize, Deserialize)]
struct Saved {
    mark: String,
    path: PathBuf,
}

/// Gives the file that the key has been saved in, now or for an earlier backup. `None` if it comes
/// from the environment.
pub(super) async fn secure(
    pipeline: &Pipeline,
    backup: &Path,
    key_file: Option<&Path>,
) -> Result<Option<PathBuf>> {
    let Some((key, mark)) = pipeline.keys.master_in_file().await else {
        return Ok(None);
    };
    let Some(path) = key_file else {
        let saved = pipeline
            .catalog
            .setting(ProjectId::DEFAULT, SETTING)
            .await?;
        let saved = saved
            .map(|json| serde_json::from_str::<Saved>(&json))
            .transpose()?;
        return saved
            .filter(|saved| saved.mark == mark)
            .map(|saved| Some(saved.path))
            .ok_or_else(|| {
                Error::Unconfirmed(
                    "a backup does not hold the master key, and cannot be opened without it; \
                 say where to save the key, apart from the backup, with --key-file FILE"
                        .into(),
                )
            });
    };
    let unusable = |cause: &dyn std::fmt::Display| {
        Error::Invalid(format!(
            "the key cannot be saved in {}: {cause}",
            path.display()
        ))
    };
    if path.starts_with(backup) {
        return Err(unusable(
            &"it would lie in the backup; choose a place apart from it",
        ));
    }
    let folder = path
        .parent()
        .filter(|_| path.is_absolute())
        .ok_or_else(|| unusable(&"give a file's full path"))?;
    let folder = folder.canonicalize().map_err(|error| unusable(&error))?;
    if [backup, pipeline.folder.path()]
        .iter()
        .filter_map(|place| place.canonicalize().ok())
        .any(|place| folder.starts_with(place))
    {
        return Err(unusable(
            &"it would lie in the backup or the data folder; choose a place apart from both",
        ));
    }
    match std::fs::read_to_string(path) {
        Ok(text) if text.trim() == key.trim() => {}
        Ok(text) if !text.is_empty() => {
            return Err(unusable(
                &"it holds something else, perhaps an older backup's key; choose a new file",
            ));
        }
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(unusable(&error)),
        _ => write(path, &folder, &key).map_err(|error| unusable(&error))?,
    }
    let saved = serde_json::to_string(&Saved {
        mark,
        path: path.to_owned(),
    })?;
    pipeline
        .catalog
        .set_setting(ProjectId::DEFAULT, SETTING, Some(&saved))
        .await?;
    Ok(Some(path.to_owned()))
}

fn write(path: &Path, folder: &Path, key: &str) -> std::io::Result<()> {
    let mut file = private_file().open(path)?;
    file.write_all(key.as_bytes())?;
    file.sync_all()?;
    sync_folder(folder)
}
