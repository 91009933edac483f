//! What was filled into one call's template, and where.

use std::ops::Range;

use tellwhy_model::SpanId;

use crate::layout::{Role, runs};
use crate::words::bullet_length;
use crate::{Prompts, Templates};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Filling {
    /// A name, a date or the like, with the name of its slot.
    Value(String),
    /// A document's bullet or number.
    Label,
    Document,
    History,
    Question,
}

/// One block of the call's input that a template wrote. What no filling covers is fixed text.
#[derive(Clone, Debug)]
pub struct FilledBlock {
    /// Its place in the call's input.
    pub place: usize,
    /// In order, as bytes of the block's text.
    pub fillings: Vec<(Range<usize>, Filling)>,
}

impl Templates {
    pub fn filled_blocks(&self, prompts: Prompts, span: SpanId) -> Vec<FilledBlock> {
        let is_wanted = |place: usize| prompts.trace.spans[place].id == span;
        let Some(call) = prompts.calls().find(|call| is_wanted(call.span)) else {
            return Vec::new();
        };
        let variables = prompts.variables();
        let mut blocks = Vec::new();
        for read in self.read(&call, &variables).into_iter().flatten() {
            let mut fillings = Vec::new();
            for (role, run) in runs(&read.roles) {
                let value = |name: &str| Filling::Value(name.to_owned());
                let filling = match role {
                    Role::Fixed | Role::Passage => continue,
                    Role::Value(Some(variable)) => value(&variables[variable].0),
                    Role::Value(None) => value("value"),
                    Role::Date => value("date"),
                    Role::History => Filling::History,
                    Role::Question => Filling::Question,
                    Role::Documents => {
                        let each = read.documents(run).into_iter();
                        for words in each.filter_map(|words| read.trimmed(words)) {
                            let bullet = bullet_length(&read.message.words[words.clone()]);
                            let start = words.start + bullet.min(words.len() - 1);
                            fillings.push((words.start..start, Filling::Label));
                            fillings.push((start..words.end, Filling::Document));
                        }
                        continue;
                    }
                };
                fillings.extend(read.trimmed(run).map(|words| (words, filling)));
            }
            fillings.retain(|(words, _)| !words.is_empty());
            for (place, block) in &read.message.blocks {
                let within = fillings.iter().filter_map(|(words, filling)| {
                    let bytes = read.message.bytes(words);
                    let start = bytes.start.max(block.start);
                    let end = bytes.end.min(block.end);
                    (start < end).then(|| (start - block.start..end - block.start, filling.clone()))
                });
                blocks.push(FilledBlock {
                    place: *place,
                    fillings: within.collect(),
                });
            }
        }
        blocks
    }
}
