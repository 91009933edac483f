//! The requests in a file, whatever its name: protobuf, JSON, JSON lines or a JSON array, perhaps
//! in gzip or zstd.
//!
//! One request is in memory at a time, and a bad one does not stop those after it.

mod json_objects;

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::limits::{MAX_IMPORTED_REQUEST_BYTES, MAX_VALUES, MIB};
use crate::{Batch, Compression, DecodeError, json, protobuf};
use json_objects::JsonObjects;

/// A request in a file may be larger than one that is sent, and may hold more values in proportion.
const MAX_IMPORTED_VALUES: usize = MAX_VALUES * 16;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{0}")]
    Read(#[from] io::Error),
    #[error("line {line}: {problem}")]
    Json { line: u64, problem: String },
    #[error(
        "line {line}: this JSON is not an OTLP request: it has no `resourceSpans`, `resourceLogs` or `batches`"
    )]
    NotOtlp { line: u64, object: Vec<u8> },
    #[error("{0}; `import` reads OTLP as protobuf, JSON or JSON lines, perhaps in gzip or zstd")]
    Protobuf(DecodeError),
    #[error("one request is over the limit of {} MiB; export it as several", MAX_IMPORTED_REQUEST_BYTES / MIB)]
    TooLarge,
}

pub type Input<'a> = Box<dyn Read + Send + 'a>;
pub type Requests<'a> = Box<dyn Iterator<Item = Result<Batch, FileError>> + Send + 'a>;

/// The file's first bytes and the whole of it, both out of any gzip or zstd.
pub fn unpacked<'a>(
    file: impl Read + Send + 'a,
    head_bytes: u64,
) -> io::Result<(Vec<u8>, Input<'a>)> {
    let (head, input) = peek(Box::new(file), head_bytes)?;
    match Compression::of_file(&head) {
        Some(compression) => peek(compression.reader(input)?, head_bytes),
        None => Ok((head, input)),
    }
}

pub fn requests<'a>(file: impl Read + Send + 'a) -> Result<Requests<'a>, FileError> {
    let (head, input) = unpacked(file, 256)?;
    if is_text(&head) {
        let text = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(input);
        return Ok(Box::new(
            JsonObjects::new(BufReader::with_capacity(MIB, text))
                .map(|object| json_request(object?)),
        ));
    }
    let mut input = BufReader::new(input);
    // A request begins with the key of field 1. The collector's file exporter puts a length before
    // each.
    let length_prefixed = head.first() != Some(&b'\n');
    Ok(Box::new(
        std::iter::from_fn(move || protobuf_request(&mut input, length_prefixed).transpose())
            .scan(false, |failed, request| {
                (!std::mem::replace(failed, request.is_err())).then_some(request)
            }),
    ))
}

fn peek(mut input: Input<'_>, bytes: u64) -> io::Result<(Vec<u8>, Input<'_>)> {
    let mut head = Vec::new();
    input.by_ref().take(bytes).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(input))))
}

/// Protobuf has control bytes from its first lengths and keys on. Text has none, but in UTF-16,
/// which has a mark.
fn is_text(head: &[u8]) -> bool {
    let has_mark = matches!(head, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    has_mark
        || head
            .iter()
            .all(|byte| *byte >= b' ' || byte.is_ascii_whitespace())
        || head.starts_with(b"{\"")
}

fn json_request((line, object): (u64, Vec<u8>)) -> Result<Batch, FileError> {
    let problem = match json::decode(&object, MAX_IMPORTED_VALUES) {
        Ok(batch) if batch.is_otlp || object.iter().all(|byte| b"{} \t\r\n".contains(byte)) => {
            return Ok(batch);
        }
        Ok(_) => return Err(FileError::NotOtlp { line, object }),
        Err(error) => error.to_string(),
    };
    Err(FileError::Json { line, problem })
}

fn protobuf_request(
    input: &mut impl BufRead,
    length_prefixed: bool,
) -> Result<Option<Batch>, FileError> {
    if input.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let malformed = |problem: &str| FileError::Protobuf(DecodeError::Malformed(problem.to_owned()));
    let mut length = [0xff; 4];
    if length_prefixed
        && (input.read_exact(&mut length).is_err()
            || input
                .fill_buf()?
                .first()
                .is_some_and(|key| *key != b'\n' && length != [0; 4]))
    {
        return Err(malformed("this is not an OTLP file"));
    }
    let length = u32::from_be_bytes(length) as usize;
    let mut request = Vec::new();
    input
        .take(length.min(MAX_IMPORTED_REQUEST_BYTES + 1) as u64)
        .read_to_end(&mut request)?;
    if request.len() > MAX_IMPORTED_REQUEST_BYTES {
        return Err(FileError::TooLarge);
    }
    if length_prefixed && request.len() < length {
        return Err(malformed("the file ends in the middle of a request"));
    }
    protobuf::decode(protobuf::signal_of(&request), &request, MAX_IMPORTED_VALUES)
        .map(Some)
        .map_err(FileError::Protobuf)
}
