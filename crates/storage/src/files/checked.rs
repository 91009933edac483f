//! A read-only view of the object store that checks each read against the file's checksums.
//!
//! Parquet has no protection of its own here: one flipped bit in a page can decode to another
//! number.

use std::fmt;
use std::sync::Arc;

use futures::StreamExt;
use futures::stream::BoxStream;
use hashlink::LruCache;
use object_store::path::Path;
use object_store::{
    CopyOptions, Error, GetOptions, GetResult, GetResultPayload, ListResult, MultipartUpload,
    ObjectMeta, ObjectStore, PutMultipartOptions, PutOptions, PutPayload, PutResult, Result,
};
use parking_lot::Mutex;

use super::checksum::{BLOCK_BYTES, Checksum};

/// Far more than the files of all the queries that can be under way.
const REMEMBERED_FILES: usize = 100_000;

/// The checksums of the files that readers have said they will read.
pub(super) struct ExpectedFiles(Mutex<LruCache<Path, Arc<Checksum>>>);

impl Default for ExpectedFiles {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(REMEMBERED_FILES)))
    }
}

impl ExpectedFiles {
    pub(super) fn insert(&self, name: &str, checksum: &Checksum) {
        self.0
            .lock()
            .insert(Path::from(name), Arc::new(checksum.clone()));
    }
}

pub(super) struct CheckedStore {
    pub objects: Arc<dyn ObjectStore>,
    pub expected: Arc<ExpectedFiles>,
}

impl fmt::Display for CheckedStore {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.objects, formatter)
    }
}

impl fmt::Debug for CheckedStore {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

fn changed(file: &Path) -> Error {
    Error::Precondition {
        path: file.to_string(),
        source: "the file is damaged: it has changed since it was written".into(),
    }
}

fn read_only() -> Error {
    Error::NotSupported {
        source: "queries cannot write".into(),
    }
}

#[async_trait::async_trait]
impl ObjectStore for CheckedStore {
    async fn get_opts(&self, file: &Path, options: GetOptions) -> Result<GetResult> {
        let checksum = self.expected.0.lock().get(file).cloned();
        // Ballista's executors have no catalog, and so no checksums.
        let Some(checksum) = checksum else {
            return self.objects.get_opts(file, options).await;
        };
        if options.head {
            let found = self.objects.get_opts(file, options).await?;
            return if found.meta.size == checksum.size {
                Ok(found)
            } else {
                Err(changed(file))
            };
        }
        let range = match &options.range {
            Some(range) => range.as_range(checksum.size).map_err(|_| changed(file))?,
            None => 0..checksum.size,
        };
        let first_block = range.start / BLOCK_BYTES;
        let blocks =
            first_block * BLOCK_BYTES..range.end.next_multiple_of(BLOCK_BYTES).min(checksum.size);

        let found = self
            .objects
            .get_opts(file, options.with_range(Some(blocks.clone())))
            .await?;
        let meta = found.meta.clone();
        let bytes = found.bytes().await?;
        if bytes.len() as u64 != blocks.end - blocks.start || !checksum.matches(first_block, &bytes)
        {
            return Err(changed(file));
        }
        let wanted =
            bytes.slice((range.start - blocks.start) as usize..(range.end - blocks.start) as usize);
        let payload = GetResultPayload::Stream(futures::stream::iter([Ok(wanted)]).boxed());
        Ok(GetResult {
            payload,
            meta,
            range,
            attributes: Default::default(),
        })
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        self.objects.list(prefix)
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        self.objects.list_with_delimiter(prefix).await
    }

    async fn put_opts(&self, _: &Path, _: PutPayload, _: PutOptions) -> Result<PutResult> {
        Err(read_only())
    }

    async fn put_multipart_opts(
        &self,
        _: &Path,
        _: PutMultipartOptions,
    ) -> Result<Box<dyn MultipartUpload>> {
        Err(read_only())
    }

    fn delete_stream(
        &self,
        files: BoxStream<'static, Result<Path>>,
    ) -> BoxStream<'static, Result<Path>> {
        files.map(|_| Err(read_only())).boxed()
    }

    async fn copy_opts(&self, _: &Path, _: &Path, _: CopyOptions) -> Result<()> {
        Err(read_only())
    }
}
