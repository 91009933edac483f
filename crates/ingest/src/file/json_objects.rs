//! Finds the top-level objects of a JSON text: one alone, one a line, or those of an array.
//!
//! It only counts brackets, so that it can go on after an object that a parser would stop at.

use std::io::BufRead;

use super::FileError;
use crate::limits::MAX_IMPORTED_REQUEST_BYTES;

pub(super) struct JsonObjects<R> {
    input: R,
    line: u64,
    /// Whether the last object lay on one line. Then the next ends with its line, even if it was
    /// cut short.
    one_a_line: bool,
    in_array: bool,
    failed: bool,
}

#[derive(Default)]
struct Scan {
    depth: u64,
    in_string: bool,
    escaped: bool,
}

impl Scan {
    /// Whether this byte ends the object.
    fn ends_with(&mut self, byte: u8, one_a_line: bool) -> bool {
        match byte {
            b'\n' if one_a_line || self.in_string => return true,
            _ if self.escaped => self.escaped = false,
            b'\\' if self.in_string => self.escaped = true,
            b'"' => self.in_string = !self.in_string,
            b'{' if !self.in_string => self.depth += 1,
            b'}' if !self.in_string => {
                self.depth -= 1;
                return self.depth == 0;
            }
            _ => {}
        }
        false
    }
}

impl<R: BufRead> JsonObjects<R> {
    pub(super) fn new(input: R) -> Self {
        Self {
            input,
            line: 1,
            one_a_line: false,
            in_array: false,
            failed: false,
        }
    }

    /// Skips what may stand between objects. False at the end of the input.
    fn find_object(&mut self) -> Result<bool, FileError> {
        while let Some(&byte) = self.input.fill_buf()?.first() {
            match byte {
                b'{' => return Ok(true),
                b'\n' => self.line += 1,
                b'[' | b']' => self.in_array = byte == b'[',
                // The bytes of a byte order mark turn up where files were joined.
                b',' | b' ' | b'\t' | b'\r' | 0xef | 0xbb | 0xbf => {}
                _ => {
                    self.input.skip_until(b'\n')?;
                    self.line += 1;
                    return Err(FileError::Json {
                        line: self.line - 1,
                        problem: "expected an OTLP request or a row of an export, `{...}`".into(),
                    });
                }
            }
            self.input.consume(1);
        }
        if std::mem::take(&mut self.in_array) {
            return Err(FileError::Json {
                line: self.line,
                problem: "the file ends before its array does".into(),
            });
        }
        Ok(false)
    }

    fn read_object(&mut self) -> Result<(u64, Vec<u8>), FileError> {
        let mut object = Vec::new();
        let mut scan = Scan::default();
        // A line that holds only `{` opens an indented object, whatever came before it.
        let indented = self
            .input
            .fill_buf()?
            .get(1)
            .is_some_and(|byte| matches!(byte, b'\r' | b'\n'));
        let one_a_line = self.one_a_line && !indented;
        loop {
            let available = self.input.fill_buf()?;
            let end = available
                .iter()
                .position(|byte| scan.ends_with(*byte, one_a_line));
            let taken = end.map_or(available.len(), |end| end + 1);
            object.extend_from_slice(&available[..taken]);
            self.input.consume(taken);
            if object.len() > MAX_IMPORTED_REQUEST_BYTES {
                return Err(FileError::TooLarge);
            }
            if end.is_some() || taken == 0 {
                break;
            }
        }
        let first_line = self.line;
        self.line += memchr::memchr_iter(b'\n', &object).count() as u64;
        self.one_a_line =
            !self.in_array && memchr::memchr(b'\n', object.trim_ascii_end()).is_none();
        Ok((first_line, object))
    }
}

impl<R: BufRead> Iterator for JsonObjects<R> {
    /// The object's first line, and its bytes.
    type Item = Result<(u64, Vec<u8>), FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let object = self
            .find_object()
            .and_then(|found| found.then(|| self.read_object()).transpose())
            .transpose()?;
        self.failed = matches!(object, Err(FileError::Read(_) | FileError::TooLarge));
        Some(object)
    }
}
