//! Moving a prompt's labels. Every move is kept, so that it can be taken back.

use tellwhy_prompts::{Canary, Label};

use super::Which;
use crate::{Error, Reader, Result};

/// Where each label is now. `moves` has each label's in order.
pub(super) fn current(moves: &[Label]) -> Vec<Label> {
    let latest = moves
        .chunk_by(|a, b| a.label == b.label)
        .filter_map(<[_]>::last);
    latest
        .filter(|label| label.version.is_some())
        .cloned()
        .collect()
}

pub(super) fn latest_move<'a>(moves: &'a [Label], label: &str) -> Option<&'a Label> {
    moves.iter().rfind(|moved| moved.label == label)
}

fn described(label: Option<&Label>) -> String {
    match label.map(|label| (label.version, label.canary)) {
        Some((Some(version), Some(canary))) => format!(
            "{version} with {}% on {}",
            (canary.share * 100.0) as f32,
            canary.version
        ),
        Some((Some(version), None)) => version.to_string(),
        _ => "(none)".into(),
    }
}

impl Reader {
    /// With no version, it removes the label.
    pub async fn move_label(
        &self,
        prompt: &str,
        label: &str,
        version: Option<u32>,
        canary: Option<Canary>,
    ) -> Result<Label> {
        for version in version
            .into_iter()
            .chain(canary.map(|canary| canary.version))
        {
            self.prompt(prompt, Which::Version(version)).await?;
        }
        if canary.is_some_and(|canary| {
            version.is_none_or(|own| own == canary.version)
                || canary.share <= 0.0
                || canary.share >= 1.0
        }) {
            return Err(Error::Invalid(
                "a canary is another version than its label's, with a share over 0 and under 1"
                    .into(),
            ));
        }
        self.add_move(prompt, label, false, |_| Ok((version, canary)))
            .await
    }

    /// It ends a canary, or else goes back to the version before. Done again, it goes further back.
    pub async fn roll_back(&self, prompt: &str, label: &str) -> Result<Label> {
        self.add_move(prompt, label, true, |moves| {
            let mut trail: Vec<u32> = Vec::new();
            for (version, is_rollback) in moves.iter().filter_map(|one| Some((one.version?, one.is_rollback))) {
                match trail.iter().rposition(|earlier| *earlier == version) {
                    Some(place) if is_rollback || place + 1 == trail.len() => trail.truncate(place + 1),
                    _ => trail.push(version),
                }
            }
            if moves.last().is_some_and(|now| now.version.is_some() && now.canary.is_none()) {
                trail.pop();
            }
            let none = || Error::Invalid(format!("`{label}` has been on no earlier version of `{prompt}`; move it to the one that you want"));
            Ok((Some(trail.pop().ok_or_else(none)?), None))
        })
        .await
    }

    async fn add_move(
        &self,
        prompt: &str,
        label: &str,
        is_rollback: bool,
        target: impl Fn(&[Label]) -> Result<(Option<u32>, Option<Canary>)>,
    ) -> Result<Label> {
        let prompt = &self.prompt(prompt, Which::Latest).await?.name;
        let label = self.checked_label(label)?;
        let mut moves = self.prompt_table().moves(prompt).await?;
        moves.retain(|earlier| earlier.label == label);
        let (version, canary) = target(&moves)?;
        if let Some(same) = moves
            .last()
            .filter(|now| (now.version, now.canary) == (version, canary))
        {
            return Ok(same.clone());
        }
        let moved = Label {
            label,
            version,
            canary,
            is_rollback,
            time: self.now(),
            who: self.caller.name.clone(),
        };
        if !self
            .prompt_table()
            .add_move(prompt, moves.len(), &moved)
            .await?
        {
            return Err(Error::Conflict(
                "someone else has just moved this label; see where it is now, and try again".into(),
            ));
        }
        let detail = format!(
            "{prompt} {} {} → {}",
            moved.label,
            described(moves.last()),
            described(Some(&moved))
        );
        self.pipeline
            .audit(&self.caller, "move_label", detail)
            .await?;
        Ok(moved)
    }

    pub fn checked_label(&self, label: &str) -> Result<String> {
        let label = self.checked_name("a label", label)?.to_lowercase();
        if Which::parse(&label) != Which::Label(&label) {
            return Err(Error::Invalid(
                "a label cannot be a number or `latest`, which name versions".into(),
            ));
        }
        Ok(label)
    }
}
