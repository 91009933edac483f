//! Files to chunks.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use tellwhy_ingest::Batch;
use tellwhy_ingest::file::FileError;
use tellwhy_interop::file::{Entry, entries};
use tellwhy_interop::{ForeignScore, History};
use tellwhy_model::Records;
use tokio::sync::mpsc::Sender;

use super::Report;
use super::send::{Chunk, Chunks};
use crate::terminal::amounts::counted;

const MAX_PROBLEMS: usize = 1000;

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
    sender: Sender<Chunk>,
    chunks: Chunks,
    bar: ProgressBar,
    report: Report,
    scores_of_spans: Vec<ForeignScore>,
    scores_of_experiments: u64,
}

impl Reader {
    pub(super) fn new(sender: Sender<Chunk>, bar: ProgressBar) -> Self {
        Self {
            sender,
            chunks: Chunks::new(),
            bar,
            report: Report::default(),
            scores_of_spans: Vec::new(),
            scores_of_experiments: 0,
        }
    }

    /// Also gives the scores that name only a span, which can be placed once all spans are stored.
    pub(super) fn read(mut self, files: &[PathBuf]) -> (Report, Vec<ForeignScore>) {
        for path in files {
            if let Err(error) = self.read_file(path) {
                note(&mut self.report.errors, path, error);
            }
        }
        self.chunks
            .rest()
            .for_each(|chunk| _ = self.sender.blocking_send(chunk));
        self.report
            .warnings
            .extend(super::scores_left_out(self.scores_of_experiments));
        (self.report, self.scores_of_spans)
    }

    fn send(&mut self, records: Records) {
        self.report.scores += records.logs.iter().filter(|log| log.is_score()).count() as u64;
        // It fails only if the import has failed, and that is reported where it happened.
        self.chunks
            .add(records)
            .for_each(|chunk| _ = self.sender.blocking_send(chunk));
    }

    fn take_export(&mut self, path: &Path, place: &str, mut history: History) {
        for fault in history.faults {
            note(
                &mut self.report.errors,
                path,
                format_args!("{place}: {fault}"),
            );
        }
        self.report.traces += history
            .records
            .logs
            .iter()
            .filter(|log| log.is_fragment())
            .count() as u64;
        self.scores_of_spans.append(&mut history.scores_of_spans);
        self.scores_of_experiments += history.scores_of_experiments;
        self.send(history.records);
    }

    fn read_file(&mut self, path: &Path) -> Result<(), FileError> {
        let file: Box<dyn Read + Send> = if is_standard_input(path) {
            Box::new(std::io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        let mut is_empty = true;
        for request in entries(self.bar.wrap_read(file))? {
            is_empty = false;
            match request {
                _ if self.sender.is_closed() => break,
                Ok(Entry::Request(batch)) => self.take(path, batch),
                Ok(Entry::Export(place, history)) => self.take_export(path, &place, history),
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
        self.send(batch.records);
    }
}

fn note(problems: &mut Vec<String>, path: &Path, problem: impl std::fmt::Display) {
    if problems.len() < MAX_PROBLEMS {
        problems.push(format!("{}: {problem}", path.display()));
    }
}
