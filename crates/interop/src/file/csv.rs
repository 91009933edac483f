//! An export as CSV, also once a spreadsheet has saved it.

use std::io::{self, Read};

use csv::{ReaderBuilder, StringRecord, StringRecordsIntoIter};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::Value as Json;
use tellwhy_ingest::file::{FileError, Input};

use super::{Entries, Entry};
use crate::History;
use crate::row::is_spelt;

const MAX_ROWS_ABOVE: usize = 50;

fn records<R: Read>(input: R, delimiter: u8) -> StringRecordsIntoIter<impl Read> {
    let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(input);
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
        .into_records()
}

fn is_header(record: &StringRecord) -> bool {
    let has = |name| {
        record
            .iter()
            .any(|cell| is_spelt(cell.trim().trim_matches('"'), name))
    };
    has("context.spanid")
        || has("annotationname")
        || (has("id") && (has("starttime") || has("timestamp")))
}

/// `None` if the file has no header that we know.
pub(super) fn delimiter(head: &[u8]) -> Option<u8> {
    let has_header = |delimiter: &u8| {
        records(head, *delimiter)
            .take(MAX_ROWS_ABOVE)
            .map_while(Result::ok)
            .any(|record| is_header(&record))
    };
    let is_json = matches!(
        head.strip_prefix(b"\xef\xbb\xbf")
            .unwrap_or(head)
            .trim_ascii_start(),
        [b'{' | b'[', ..]
    );
    b",;\t|"
        .iter()
        .copied()
        .find(|delimiter| !is_json && has_header(delimiter))
}

pub(super) fn entries(input: Input<'_>, delimiter: u8) -> Entries<'_> {
    let mut header: Option<Vec<String>> = None;
    let until_a_fault = records(input, delimiter).scan(false, |has_failed, record| {
        (!std::mem::replace(has_failed, record.is_err())).then_some(record)
    });
    Box::new(until_a_fault.filter_map(move |record| {
        let record = match record {
            Ok(record) => record,
            Err(fault) => {
                return Some(Err(FileError::Read(io::Error::other(format!(
                    "{fault}; save it as `CSV UTF-8`"
                )))));
            }
        };
        // Files that were joined have it again.
        if is_header(&record) {
            header = Some(
                record
                    .iter()
                    .map(|name| name.trim().trim_matches('"').to_owned())
                    .collect(),
            );
            return None;
        }
        let header = header
            .as_ref()
            .filter(|_| record.iter().any(|cell| !cell.trim().is_empty()))?;
        let line = record.position().map_or(0, csv::Position::line);
        if record.len() < header.len()
            || record
                .iter()
                .skip(header.len())
                .any(|cell| !cell.is_empty())
        {
            let problem = format!(
                "it has {} cells, and the header has {}",
                record.len(),
                header.len()
            );
            return Some(Err(FileError::Json { line, problem }));
        }
        let row: Json = header.iter().cloned().zip(record.iter()).collect();
        Some(Ok(Entry::Export(format!("line {line}"), History::of(&row))))
    }))
}
