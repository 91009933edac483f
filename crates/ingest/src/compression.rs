//! The ways in which exporters and the Collector compress a request.

use std::io::{self, Read};

use crate::{DecodeError, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Zlib,
    Zstd,
}

impl Compression {
    /// As `Content-Encoding` or `grpc-encoding` has it.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "gzip" | "x-gzip" => Some(Self::Gzip),
            "deflate" | "zlib" => Some(Self::Zlib),
            "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    /// By a file's first bytes.
    pub(crate) fn of_file(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    pub(crate) fn reader<'a>(
        self,
        input: impl Read + Send + 'a,
    ) -> io::Result<Box<dyn Read + Send + 'a>> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(input)),
            Self::Zlib => Box::new(flate2::read::ZlibDecoder::new(input)),
            Self::Zstd => Box::new(zstd::Decoder::new(input)?),
        })
    }

    /// Stops as soon as the result is past `limit`, however small the input.
    pub fn decompress(self, body: &[u8], limit: usize) -> Result<Vec<u8>, DecodeError> {
        let mut plain = Vec::new();
        let read = self
            .reader(body)
            .and_then(|reader| reader.take(limit as u64 + 1).read_to_end(&mut plain));
        if let Err(error) = read {
            let name = format!("{self:?}").to_lowercase();
            return Err(DecodeError::Malformed(format!(
                "the body is marked as {name} but is not: {error}"
            )));
        }
        if plain.len() > limit {
            Err(limits::too_many_bytes(limit))
        } else {
            Ok(plain)
        }
    }
}
