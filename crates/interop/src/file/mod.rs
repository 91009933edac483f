//! The records in a file, whatever its name: OTLP, or another tool's export as JSON, CSV or Parquet.

mod csv;
mod parquet;

use std::io::Read;

use tellwhy_ingest::Batch;
use tellwhy_ingest::file::{FileError, requests, unpacked};
use tellwhy_model::json;

use crate::History;

/// A header is looked for in this much of a file.
const HEAD_BYTES: u64 = 256 << 10;

pub enum Entry {
    Request(Batch),
    /// With its place in the file, such as `line 3`.
    Export(String, History),
}

pub type Entries<'a> = Box<dyn Iterator<Item = Result<Entry, FileError>> + 'a>;

pub fn entries<'a>(file: impl Read + Send + 'a) -> Result<Entries<'a>, FileError> {
    let (head, input) = unpacked(file, HEAD_BYTES)?;
    if head.starts_with(b"PAR1") {
        return parquet::entries(input);
    }
    if let Some(delimiter) = csv::delimiter(&head) {
        return Ok(csv::entries(input, delimiter));
    }
    Ok(Box::new(requests(input)?.map(|request| match request {
        Err(FileError::NotOtlp { line, object }) => {
            match json::parse(&String::from_utf8_lossy(&object)) {
                Some(object) => Ok(Entry::Export(format!("line {line}"), History::of(&object))),
                None => Err(FileError::Json {
                    line,
                    problem: "this is not JSON".into(),
                }),
            }
        }
        request => request.map(Entry::Request),
    })))
}
