//! A segment's Parquet file, read through its checksums.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use hashlink::LruCache;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use parking_lot::Mutex;
use parquet::arrow::ParquetRecordBatchStreamBuilder;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::arrow::async_reader::AsyncFileReader;
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::{PageIndexPolicy, ParquetMetaData, ParquetMetaDataReader};

use crate::catalog::SegmentInfo;
use crate::files::Files;
use crate::segment::Table;
use crate::{Error, Result};

/// Enough for most footers, so that one request fetches them.
const FOOTER_BYTES: usize = 256 << 10;
const KEPT_FOOTERS: usize = 64;

/// Those of the files that were read last. A file never changes.
pub(crate) struct Footers(Mutex<LruCache<String, ArrowReaderMetadata>>);

impl Default for Footers {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(KEPT_FOOTERS)))
    }
}

pub(super) struct File {
    objects: Arc<dyn ObjectStore>,
    path: Path,
    size: u64,
}

/// `None` if the table has no rows in this segment.
pub(super) async fn open(
    files: &Files,
    segment: &SegmentInfo,
    table: Table,
) -> Result<Option<ParquetRecordBatchStreamBuilder<File>>> {
    let Some(name) = segment.file(table) else {
        return Ok(None);
    };
    let found = segment
        .files()
        .into_iter()
        .zip(&segment.checksums)
        .find(|(other, _)| *other == name);
    let (_, checksum) = found.ok_or_else(|| Error::damaged(&name))?;
    files.expect(&name, checksum);
    let mut file = File {
        objects: files.checked(),
        path: Path::from(name.as_str()),
        size: checksum.size,
    };
    let kept = files.footers.0.lock().get(&name).cloned();
    let footer = match kept {
        Some(footer) => footer,
        None => ArrowReaderMetadata::load_async(&mut file, ArrowReaderOptions::new()).await?,
    };
    files.footers.0.lock().insert(name, footer.clone());
    Ok(Some(ParquetRecordBatchStreamBuilder::new_with_metadata(
        file, footer,
    )))
}

fn external(error: object_store::Error) -> ParquetError {
    ParquetError::External(Box::new(error))
}

impl AsyncFileReader for File {
    fn get_bytes(&mut self, range: Range<u64>) -> BoxFuture<'_, ParquetResult<Bytes>> {
        self.objects
            .get_range(&self.path, range)
            .map_err(external)
            .boxed()
    }

    fn get_byte_ranges(
        &mut self,
        ranges: Vec<Range<u64>>,
    ) -> BoxFuture<'_, ParquetResult<Vec<Bytes>>> {
        async move {
            self.objects
                .get_ranges(&self.path, &ranges)
                .await
                .map_err(external)
        }
        .boxed()
    }

    fn get_metadata<'a>(
        &'a mut self,
        _: Option<&'a ArrowReaderOptions>,
    ) -> BoxFuture<'a, ParquetResult<Arc<ParquetMetaData>>> {
        // With the offsets of its pages, only those that hold a wanted row are fetched.
        let reader = ParquetMetaDataReader::new()
            .with_offset_index_policy(PageIndexPolicy::Optional)
            .with_prefetch_hint(Some(FOOTER_BYTES));
        let size = self.size;
        reader.load_and_finish(self, size).map_ok(Arc::new).boxed()
    }
}
