//! The object store that holds the inbox and the segments.

use std::path::{Path as LocalPath, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use futures::TryStreamExt;
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};

use crate::Result;
use crate::folder::sync_folder;

const UPLOAD_PART_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub(crate) struct Files {
    pub objects: Arc<dyn ObjectStore>,
    pub root: PathBuf,
}

impl Files {
    pub(crate) fn local(root: &LocalPath) -> Result<Self> {
        Ok(Self { objects: Arc::new(LocalFileSystem::new_with_prefix(root)?), root: root.to_owned() })
    }

    /// Not durable until [`Self::sync`].
    pub(crate) async fn put(&self, name: &str, bytes: Vec<u8>) -> Result<()> {
        self.objects.put(&Path::from(name), bytes.into()).await?;
        Ok(())
    }

    /// For a file too large to hold in memory. Not durable until [`Self::sync`].
    pub(crate) fn writer(&self, name: &str) -> BufWriter {
        BufWriter::with_capacity(self.objects.clone(), Path::from(name), UPLOAD_PART_BYTES).with_max_concurrency(2)
    }

    /// `object_store` never syncs a local file. These must lie in one folder.
    pub(crate) async fn sync(&self, names: Vec<String>) -> Result<()> {
        let root = self.root.clone();
        let synced = tokio::task::spawn_blocking(move || {
            let paths: Vec<_> = names.iter().map(|name| root.join(name)).collect();
            paths.iter().try_for_each(|path| std::fs::OpenOptions::new().write(true).open(path)?.sync_all())?;
            // The folder may be as new as the files.
            let folders = paths.first().into_iter().flat_map(|path| path.ancestors().skip(1));
            folders.take_while(|folder| folder.starts_with(&root)).try_for_each(sync_folder)
        });
        Ok(synced.await??)
    }

    pub(crate) async fn get(&self, name: &str) -> Result<Bytes> {
        Ok(self.objects.get(&Path::from(name)).await?.bytes().await?)
    }

    pub(crate) async fn get_range(&self, name: &str, range: std::ops::Range<u64>) -> Result<Bytes> {
        Ok(self.objects.get_range(&Path::from(name), range).await?)
    }

    pub(crate) async fn head(&self, name: &str) -> Result<ObjectMeta> {
        Ok(self.objects.head(&Path::from(name)).await?)
    }

    pub(crate) async fn list(&self, folder: &str) -> Result<Vec<ObjectMeta>> {
        Ok(self.objects.list(Some(&Path::from(folder))).try_collect().await?)
    }

    pub(crate) async fn rename(&self, from: &str, to: &str) -> Result<()> {
        Ok(self.objects.rename(&Path::from(from), &Path::from(to)).await?)
    }

    pub(crate) async fn delete(&self, name: &str) -> Result<()> {
        match self.objects.delete(&Path::from(name)).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// `object_store` writes to `name#1` first and hides such files, so after a crash only we can remove them.
    pub(crate) fn remove_drafts(&self, folder: &str) {
        let entries = std::fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
        for entry in entries {
            if entry
                .file_name()
                .to_string_lossy()
                .rsplit_once('#')
                .is_some_and(|(_, number)| number.parse::<u64>().is_ok())
            {
                _ = std::fs::remove_file(entry.path());
            }
        }
    }
}
