//! Fits ranked chunks into a template within a budget, and records what was kept and what was cut.

use std::collections::BTreeMap;
use std::fmt;

use opentelemetry::Context;
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::messages::{field, json, text};
use crate::{Plain, Step, prompt_hash};

const CONTEXT: &str = "context";
const GAP: &str = "\n\n";

/// A piece of a document. `id` is the document's, and `index` the piece's place in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chunk {
    pub id: String,
    pub text: String,
    pub score: Option<f64>,
    pub index: Option<u64>,
}

impl Chunk {
    pub fn new(id: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            text: text.into(),
            ..Self::default()
        }
    }
}

/// Messages with `{placeholders}`. `{context}` stands for the chunks, each written as `chunk`.
#[derive(Clone, Debug)]
pub struct Template {
    pub id: String,
    /// Each is a role and its text.
    pub messages: Vec<(String, String)>,
    /// With none, it is made from the text.
    pub version: Option<String>,
    pub chunk: String,
}

#[derive(Clone, Debug)]
pub struct Prompt {
    /// In OpenAI's shape.
    pub messages: Vec<Json>,
    pub kept: Vec<Chunk>,
    pub dropped: Vec<Chunk>,
    pub tokens: usize,
    pub hash: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssembleError(String);

impl fmt::Display for AssembleError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for AssembleError {}

#[must_use]
pub struct Assembly<'a> {
    template: &'a Template,
    chunks: Vec<Chunk>,
    budget: Option<usize>,
    variables: BTreeMap<String, Json>,
    history: Vec<Json>,
    count: Box<dyn Fn(&str) -> usize + Send + 'a>,
}

impl Template {
    pub fn new<'a>(id: &str, messages: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let messages = messages
            .into_iter()
            .map(|(role, text)| (role.to_owned(), text.to_owned()))
            .collect();
        Self {
            id: id.to_owned(),
            messages,
            version: None,
            chunk: "[{id}] {text}".into(),
        }
    }

    /// The chunks are ranked, best first.
    pub fn with(&self, chunks: Vec<Chunk>) -> Assembly<'_> {
        let count = Box::new(|text: &str| text.len().div_ceil(4));
        Assembly {
            template: self,
            chunks,
            budget: None,
            variables: BTreeMap::new(),
            history: Vec::new(),
            count,
        }
    }

    fn version(&self) -> String {
        let messages = self
            .messages
            .iter()
            .map(|(role, text)| json!({ "role": role, "content": text }));
        self.version.clone().unwrap_or_else(|| {
            prompt_hash(messages.chain([json!(self.chunk)]).collect::<Json>())[..12].to_owned()
        })
    }
}

impl<'a> Assembly<'a> {
    pub fn budget(self, tokens: usize) -> Self {
        Self {
            budget: Some(tokens),
            ..self
        }
    }

    pub fn variable(mut self, name: &str, value: impl Serialize) -> Self {
        self.variables.insert(name.to_owned(), json(value));
        self
    }

    /// It goes before the last message, and is never cut.
    pub fn history(self, messages: impl IntoIterator<Item = impl Serialize>) -> Self {
        Self {
            history: messages.into_iter().map(json).collect(),
            ..self
        }
    }

    /// In place of a quarter of the bytes.
    pub fn count_tokens(self, count: impl Fn(&str) -> usize + Send + 'a) -> Self {
        Self {
            count: Box::new(count),
            ..self
        }
    }

    /// Keeps each chunk, in order, that still fits.
    pub fn assemble(self) -> Result<Prompt, AssembleError> {
        Step::start("context.assemble", Plain::default(), &Context::current())
            .with("prompt_template_id", &self.template.id)
            .with("prompt_template_version", self.template.version())
            .with(
                "prompt_variables",
                Some(&self.variables).filter(|variables| !variables.is_empty()),
            )
            .run(|step| self.fit(step))
    }

    fn fit(&self, step: &Step) -> Result<Prompt, AssembleError> {
        let Template {
            id,
            messages,
            chunk: form,
            ..
        } = self.template;
        if !self.chunks.is_empty() && !messages.iter().any(|(_, text)| text.contains("{context}")) {
            return Err(AssembleError(format!(
                "the template {id} has no {{context}} for the chunks"
            )));
        }
        let written = |chunk: &Chunk| {
            fill(form, |name| {
                [("id", &chunk.id), ("text", &chunk.text)]
                    .iter()
                    .find(|(known, _)| *known == name)
                    .map(|(_, value)| (*value).clone())
            })
        };
        let texts = self
            .chunks
            .iter()
            .map(written)
            .collect::<Result<Vec<_>, _>>()?;
        let costs: Vec<usize> = texts.iter().map(|text| (self.count)(text)).collect();
        let mut kept: Vec<usize> = (0..texts.len()).collect();
        let (mut messages, mut tokens) = self.render(&texts, &kept)?;
        if let Some(budget) = self.budget.filter(|budget| tokens > *budget) {
            let mut room = budget.checked_sub(self.render(&texts, &[])?.1);
            kept.retain(|rank| {
                let left = room.and_then(|room| room.checked_sub(costs[*rank]));
                left.inspect(|left| room = left.checked_sub((self.count)(GAP)))
                    .is_some()
            });
            (messages, tokens) = self.render(&texts, &kept)?;
            // The tokens of a whole need not be the sum of its parts', so the whole has the last
            // word.
            while tokens > budget {
                kept.pop().ok_or_else(|| {
                    AssembleError(format!(
                        "the template {id} takes {tokens} tokens of a budget of {budget}"
                    ))
                })?;
                (messages, tokens) = self.render(&texts, &kept)?;
            }
        }
        let dropped: Vec<usize> = (0..texts.len())
            .filter(|rank| kept.binary_search(rank).is_err())
            .collect();
        let block = |rank: &usize| json!({ "doc_id": self.chunks[*rank].id, "chunk_index": self.chunks[*rank].index, "token_count": costs[*rank] });
        let mut blocks: Vec<Json> = kept.iter().map(block).collect();
        blocks
            .iter_mut()
            .enumerate()
            .for_each(|(order, block)| block["order"] = order.into());
        let hash = prompt_hash(&messages);
        let cut = dropped.iter().map(|rank| costs[*rank]).sum::<usize>();
        step.set("assembled_prompt_hash", &hash);
        step.set("context_blocks", blocks);
        let dropped_blocks: Json = dropped.iter().map(block).collect();
        step.set(
            "truncation_plan",
            json!({ "budget_tokens": self.budget, "dropped_blocks": dropped_blocks, "dropped_tokens": cut }),
        );
        let [kept, dropped] = [kept, dropped].map(|ranks| {
            ranks
                .iter()
                .map(|rank| self.chunks[*rank].clone())
                .collect()
        });
        Ok(Prompt {
            messages,
            kept,
            dropped,
            tokens,
            hash,
        })
    }

    fn render(
        &self,
        texts: &[String],
        ranks: &[usize],
    ) -> Result<(Vec<Json>, usize), AssembleError> {
        let value = |name: &str| match self.variables.get(name) {
            Some(value) if name != CONTEXT || texts.is_empty() => Some(text(value)),
            _ => (name == CONTEXT).then(|| {
                ranks
                    .iter()
                    .map(|rank| texts[*rank].as_str())
                    .collect::<Vec<_>>()
                    .join(GAP)
            }),
        };
        let own = self
            .template
            .messages
            .iter()
            .map(|(role, form)| Ok(json!({ "role": role, "content": fill(form, value)? })));
        let mut messages = own.collect::<Result<Vec<_>, _>>()?;
        let last = messages.len().saturating_sub(1);
        messages.splice(last..last, self.history.iter().cloned());
        let tokens = messages
            .iter()
            .map(|message| (self.count)(&text(field(message, &["content"]).unwrap_or(message))))
            .sum();
        Ok((messages, tokens))
    }
}

/// In one pass, so that braces in a value stay as they are.
fn fill(form: &str, value: impl Fn(&str) -> Option<String>) -> Result<String, AssembleError> {
    let is_name = |name: &str| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let mut parts = form.split('{');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once('}').filter(|(name, _)| is_name(name)) {
            Some((name, rest)) => filled.extend([
                &value(name).ok_or_else(|| AssembleError(format!("no value for {{{name}}}")))?,
                rest,
            ]),
            None => filled.extend(["{", part]),
        }
    }
    Ok(filled)
}
