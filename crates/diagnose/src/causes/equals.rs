//! Causes that the data cannot choose between, and the one that the traces do not record.

use super::Cause;
use super::describe::{Describer, stage_sentence};
use crate::behaviour::Aspect;
use crate::{CauseKind, Family};

const UNRECORDED: &str = "something that the traces do not record, such as the application's code, its data, or the model behind the provider's name";

impl Describer<'_> {
    pub(super) fn unrecorded(&self, is_alone: bool) -> Cause {
        let metric = self.tested.metric;
        let has_other_prompts = self
            .inquiry
            .shifts
            .iter()
            .find(|shift| shift.aspect == Aspect::PromptLength);
        if let Some(shift) = has_other_prompts.filter(|_| is_alone) {
            let what = format!(
                "the prompts have {} tokens, though their instructions are the same",
                if shift.candidate < shift.baseline {
                    "fewer"
                } else {
                    "more"
                }
            );
            return Cause::new(CauseKind::Other, what, metric, Vec::new());
        }
        let has_other_answers = metric.family != Family::Latency && self.inquiry.has_other_answers;
        let mut cause = match (is_alone, has_other_answers) {
            (true, true) => Cause::new(CauseKind::Provider, "the requests are alike and the answers are not, so the provider may have changed the model".into(), metric, Vec::new()),
            (true, false) => Cause::new(CauseKind::Other, "nothing that the traces record has changed with it".into(), metric, Vec::new()),
            (false, _) => return Cause::new(CauseKind::Other, UNRECORDED.into(), metric, Vec::new()),
        };
        cause.details.push(match has_other_answers {
            true => {
                "A change in something that the traces do not record would look the same.".into()
            }
            false => format!("It may be {UNRECORDED}."),
        });
        cause
            .details
            .extend(self.stage().map(|stage| stage_sentence(&stage)));
        cause
    }
}

/// No share is given to any, and the next step is the same for all.
pub(super) fn as_equals(mut causes: Vec<Cause>, is_whole_cohort: bool) -> Vec<Cause> {
    let firsts: Vec<_> = causes
        .iter()
        .filter_map(|cause| cause.changes.first().cloned())
        .collect();
    let is_symptom = firsts
        .iter()
        .all(|first| first.from.is_none() && first.to.as_deref().is_none_or(str::is_empty));
    let next = match firsts.len() {
        1 if is_symptom => format!("{} Something unrecorded that came with the same cohort would look the same.", causes[0].next),
        1 => "The data cannot tell this change from something unrecorded that came with the same cohort. Run `tellwhy prove`, which sends calls again with it undone.".to_owned(),
        count => format!(
            "The data cannot tell these {count} changes apart{}. Run `tellwhy prove`, which sends calls again with each undone, or undo them all.",
            if is_whole_cohort { ", nor from something unrecorded" } else { "" }
        ),
    };
    for cause in &mut causes {
        let own = cause.changes.first();
        cause.inseparable = firsts
            .iter()
            .filter(|first| Some(*first) != own)
            .cloned()
            .collect();
        cause.experiment = own.filter(|_| !is_symptom).map(|_| {
            format!(
                "To test it, on a random half of the traffic: {}",
                cause.next
            )
        });
        cause.next.clone_from(&next);
    }
    causes
}
