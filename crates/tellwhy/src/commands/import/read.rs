//! Files to chunks. Small requests are put together, and large ones are divided.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use indicatif::ProgressBar;
use tellwhy_ingest::file::{FileError, requests};
use tellwhy_ingest::{Batch, encode};
use tellwhy_model::{LogRecord, Origin, SpanRecord};
use tokio::sync::mpsc::Sender;

use super::Report;
use crate::terminal::amounts::counted;

/// As bytes of memory. Encoded, a chunk is smaller, and within the least limit that a server can
/// have.
const CHUNK_BYTES: usize = 1 << 20;
const MAX_PROBLEMS: usize = 1000;

pub(super) struct Chunk {
    pub signal: &'static str,
    pub request: Bytes,
    pub records: u64,
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// Also finds a missing file before anything is imported.
pub(super) fn total_bytes(files: &[PathBuf]) -> Result<u64> {
    let sizes = files
        .iter()
        .filter(|path| !is_standard_input(path))
        .map(|path| {
            let file = path
                .metadata()
                .with_context(|| format!("cannot read {}", path.display()))?;
            ensure!(
                !file.is_dir(),
                "{0} is a folder; name its files, as in {0}/*",
                path.display()
            );
            Ok(file.len())
        });
    sizes.sum()
}

pub(super) struct Reader {
    spans: Gathered<SpanRecord>,
    logs: Gathered<LogRecord>,
    bar: ProgressBar,
    report: Report,
}

impl Reader {
    pub(super) fn new(sender: Sender<Chunk>, bar: ProgressBar) -> Self {
        let spans = Gathered::new("traces", encode::spans, sender.clone());
        Self {
            spans,
            logs: Gathered::new("logs", encode::logs, sender),
            bar,
            report: Report::default(),
        }
    }

    pub(super) fn read(mut self, files: &[PathBuf]) -> Report {
        for path in files {
            if let Err(error) = self.read_file(path) {
                note(&mut self.report.errors, path, error);
            }
        }
        self.spans.send();
        self.logs.send();
        self.report
    }

    fn read_file(&mut self, path: &Path) -> Result<(), FileError> {
        let file: Box<dyn Read + Send> = if is_standard_input(path) {
            Box::new(std::io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        let mut is_empty = true;
        for request in requests(self.bar.wrap_read(file))? {
            is_empty = false;
            match request {
                _ if self.spans.sender.is_closed() => break,
                Ok(batch) => self.take(path, batch),
                Err(error) => note(&mut self.report.errors, path, error),
            }
        }
        if is_empty {
            note(&mut self.report.warnings, path, "it holds no requests");
        }
        Ok(())
    }

    fn take(&mut self, path: &Path, batch: Batch) {
        self.report.rejected_spans += batch.rejected_spans.count;
        self.report.rejected_logs += batch.rejected_logs.count;
        for (rejected, what) in [
            (&batch.rejected_spans, "span"),
            (&batch.rejected_logs, "log record"),
        ] {
            if rejected.count > 0 {
                note(
                    &mut self.report.warnings,
                    path,
                    format_args!(
                        "left out {}: {}",
                        counted(rejected.count, what),
                        rejected.message()
                    ),
                );
            }
        }
        for span in batch.records.spans {
            self.spans.add(span.weight(), span.origin.clone(), span);
        }
        for log in batch.records.logs {
            self.logs.add(log.weight(), log.origin.clone(), log);
        }
    }
}

fn note(problems: &mut Vec<String>, path: &Path, problem: impl std::fmt::Display) {
    if problems.len() < MAX_PROBLEMS {
        problems.push(format!("{}: {problem}", path.display()));
    }
}

/// The records of the next chunk of one signal.
struct Gathered<R> {
    signal: &'static str,
    encode: fn(&[R]) -> Vec<u8>,
    sender: Sender<Chunk>,
    records: Vec<R>,
    last_origin: Arc<Origin>,
    bytes: usize,
}

impl<R> Gathered<R> {
    fn new(signal: &'static str, encode: fn(&[R]) -> Vec<u8>, sender: Sender<Chunk>) -> Self {
        Self {
            signal,
            encode,
            sender,
            records: Vec::new(),
            last_origin: Arc::default(),
            bytes: 0,
        }
    }

    fn add(&mut self, weight: usize, origin: Arc<Origin>, record: R) {
        if self.bytes + weight + origin.weight() > CHUNK_BYTES {
            self.send();
        }
        let is_new_origin = self.records.is_empty() || origin != self.last_origin;
        self.bytes += weight + if is_new_origin { origin.weight() } else { 0 };
        self.last_origin = origin;
        self.records.push(record);
    }

    fn send(&mut self) {
        if !self.records.is_empty() {
            let chunk = Chunk {
                signal: self.signal,
                request: (self.encode)(&self.records).into(),
                records: self.records.len() as u64,
            };
            // It fails only if the import has failed, and that is reported where it happened.
            _ = self.sender.blocking_send(chunk);
            self.records.clear();
            self.bytes = 0;
        }
    }
}
