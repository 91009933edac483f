//! How good an answer was, with no I/O.
//!
//! - [`Signals`] need no model, and are worked out for every call when its trace is settled.
//! - A [`Rubric`] and a [`Case`] make a judge's prompt, and read its reply. [`Sampling`] picks the traces.
//! - [`calibrate`] holds any score against the truth.

mod calibration;
mod judge;
mod language;
mod signals;

pub use calibration::{Bin, Calibration, Labelled, Threshold, Tracking, calibrate};
pub use judge::{About, Case, JudgeSettings, Prompt, Rubric, Sampling, Section, Verdict};
pub use signals::{Hints, SignalSettings, Signals};

use tellwhy_model::{Block, PieceId};

/// A trace's text, by piece.
pub type Texts<'a> = &'a dyn Fn(PieceId) -> &'a str;

/// The blocks as they were written.
fn written<'a>(blocks: impl IntoIterator<Item = &'a Block>, texts: Texts) -> String {
    let mut text = String::new();
    for block in blocks {
        if !text.is_empty() {
            text += block.gap.map_or("\n", texts);
        }
        text += texts(block.text.piece);
    }
    text
}

/// A short hash, for a version's name.
fn version_of(content: &impl serde::Serialize) -> String {
    let digest = tellwhy_model::sha256(&serde_json::to_vec(content).unwrap_or_default());
    hex::encode(&digest[..5])
}
