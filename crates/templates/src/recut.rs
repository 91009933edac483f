//! A trace's prompts, cut into blocks as their templates have them.

use std::collections::BTreeMap;
use std::ops::Range;

use tellwhy_model::canonical::canonical;
use tellwhy_model::{
    Block, Fingerprint, Pieces, ProjectHasher, Source, Span, SpanId, Text, Trace, Usage, sha256,
};

use crate::Templates;
use crate::calls::{Call, Message, Prompts};
use crate::layout::{Role, roles, runs};
use crate::words::{Class, Word, bullet_length};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cut {
    /// Each sentence of the instructions, each document, the history and the question are blocks. A sentence's hash
    /// leaves out the values in its slots, so it is the same in every prompt of its version.
    Sections,
    /// Likewise, and a sentence's text has `{name}` for each slot.
    Patterns,
    /// Each run of fixed text and each value is a block, with the hash of its own text.
    Slots,
}

/// Of a call's stored blocks of one source, the share that is really of another.
#[derive(Clone, Copy, Debug)]
pub struct Moved {
    pub span: SpanId,
    pub from: Source,
    pub to: Source,
    pub share: f64,
}

/// The template of one call.
pub struct Rendered<'a> {
    pub span: &'a Span,
    /// How many different prompts come after it in its trace.
    pub position: usize,
    /// With `{name}` for each slot. The user's is None if it has no template.
    pub system: Option<String>,
    pub user: Option<String>,
    /// It names this version.
    pub hash: Fingerprint,
}

/// A message with the role of each word.
pub(crate) struct Read<'a> {
    pub message: &'a Message,
    source: Source,
    pub roles: Vec<Role>,
    variables: &'a [(String, Vec<Word>)],
}

/// Some bytes of a message that become a block.
struct Section {
    bytes: Range<usize>,
    source: Source,
    /// What it is compared by, and how it is shown, where those are not its text.
    pattern: Option<[String; 2]>,
}

fn source_of(role: Role) -> Source {
    match role {
        Role::Documents => Source::Retrieved,
        Role::History => Source::History,
        Role::Question => Source::User,
        Role::Fixed | Role::Value(_) | Role::Date | Role::Passage => Source::System,
    }
}

fn fingerprint(text: &str, hasher: &ProjectHasher) -> Fingerprint {
    hasher.of_digest(&sha256(canonical(text).as_bytes()))
}

impl Templates {
    pub(crate) fn read<'a>(
        &self,
        call: &'a Call,
        variables: &'a [(String, Vec<Word>)],
    ) -> [Option<Read<'a>>; 2] {
        let site = self.site_of(call);
        let system = (
            &call.system,
            Source::System,
            site.and_then(|site| site.system.as_ref()),
        );
        let user = (
            &call.user,
            Source::User,
            site.and_then(|site| site.user.as_ref()),
        );
        [system, user].map(|(message, source, template)| {
            let roles = roles(message, template?, variables, source == Source::System)?;
            Some(Read {
                message,
                source,
                roles,
                variables,
            })
            .filter(|read| !read.roles.is_empty())
        })
    }

    /// The trace with other blocks in the prompts that have a template, and its text with theirs added.
    pub fn recut(&self, prompts: Prompts, hasher: &ProjectHasher, cut: Cut) -> (Trace, Pieces) {
        let mut trace = prompts.trace.clone();
        let mut pieces = prompts.pieces.clone();
        if self.is_empty() {
            return (trace, pieces);
        }
        let variables = prompts.variables();
        for call in prompts.calls() {
            let input = &mut trace.spans[call.span].input;
            let mut replaced = BTreeMap::new();
            for read in self.read(&call, &variables).into_iter().flatten() {
                let sections = if cut == Cut::Slots {
                    read.slots()
                } else {
                    read.sections()
                };
                for (place, bytes) in &read.message.blocks {
                    let first =
                        sections.partition_point(|section| section.bytes.end <= bytes.start);
                    let within = sections[first..]
                        .iter()
                        .take_while(|section| section.bytes.start < bytes.end);
                    let blocks = within.map(|section| {
                        let text = &read.message.text[section.bytes.start.max(bytes.start)
                            ..section.bytes.end.min(bytes.end)];
                        let [compared, shown] = section
                            .pattern
                            .as_ref()
                            .map_or([text; 2], |pattern| pattern.each_ref().map(String::as_str));
                        pieces
                            .0
                            .push(if cut == Cut::Patterns { shown } else { text }.to_owned());
                        let piece = pieces.0.len() as u32 - 1;
                        Block {
                            text: Text {
                                hash: fingerprint(compared, hasher),
                                piece,
                            },
                            source: section.source,
                            length: text.len() as u64,
                            ..Block::default()
                        }
                    });
                    replaced.insert(*place, in_place_of(&input[*place], blocks.collect()));
                }
            }
            let blocks = std::mem::take(input).into_iter().enumerate();
            *input = blocks
                .flat_map(|(place, block)| replaced.remove(&place).unwrap_or_else(|| vec![block]))
                .collect();
        }
        (trace, pieces)
    }

    /// What the bill by source must move, since it was pasted into another part of a prompt.
    pub fn moves(&self, prompts: Prompts) -> Vec<Moved> {
        let variables = prompts.variables();
        let mut moves = Vec::new();
        for call in prompts.calls() {
            let span = &prompts.trace.spans[call.span];
            for read in self.read(&call, &variables).into_iter().flatten() {
                let stored: u64 = span
                    .input
                    .iter()
                    .filter(|block| block.source == read.source)
                    .map(|block| block.length)
                    .sum();
                let mut bytes = BTreeMap::<Source, usize>::new();
                for section in read
                    .sections()
                    .into_iter()
                    .filter(|section| section.source != read.source)
                {
                    *bytes.entry(section.source).or_default() += section.bytes.len();
                }
                let whole = (stored as usize).max(read.message.text.len()) + 1;
                moves.extend(bytes.into_iter().map(|(to, bytes)| Moved {
                    span: span.id,
                    from: read.source,
                    to,
                    share: bytes as f64 / whole as f64,
                }));
            }
        }
        moves
    }

    /// The template of each different prompt of the trace, the last first.
    pub fn render<'a>(&self, prompts: Prompts<'a>, hasher: &ProjectHasher) -> Vec<Rendered<'a>> {
        let variables = prompts.variables();
        let each = prompts
            .calls()
            .filter(|call| !call.is_repeated)
            .map(|call| {
                let [system, user] = self
                    .read(&call, &variables)
                    .map(|read| read.map(|read| read.pattern(0..read.roles.len())));
                let as_stored = || {
                    Some([&call.system.text; 2].map(String::clone))
                        .filter(|_| !call.system.text.is_empty())
                };
                let patterns = [system.or_else(as_stored), user];
                let compared = patterns
                    .iter()
                    .map(|pattern| pattern.as_ref().map_or("", |[compared, _]| compared));
                let hash = fingerprint(&compared.collect::<Vec<_>>().join("\0"), hasher);
                let [system, user] = patterns.map(|pattern| pattern.map(|[_, shown]| shown));
                Rendered {
                    span: &prompts.trace.spans[call.span],
                    position: call.site.position,
                    system,
                    user,
                    hash,
                }
            });
        each.collect()
    }
}

/// The new blocks take the stored one's message, and share its tokens.
fn in_place_of(stored: &Block, mut blocks: Vec<Block>) -> Vec<Block> {
    let lengths: Vec<_> = blocks.iter().map(|block| block.length.max(1)).collect();
    let tokens = Usage::split(stored.tokens.unwrap_or(0), &lengths);
    for (block, tokens) in blocks.iter_mut().zip(tokens) {
        block.role.clone_from(&stored.role);
        block.message = stored.message;
        block.tokens = stored.tokens.and(Some(tokens));
    }
    match blocks.first_mut() {
        Some(first) => {
            first.gap = stored.gap;
            first.message_hash = Some(stored.message_hash.unwrap_or(stored.text.hash));
        }
        None => blocks.push(stored.clone()),
    }
    blocks
}

impl Read<'_> {
    fn slots(&self) -> Vec<Section> {
        let each = runs(&self.roles).map(|(role, words)| {
            let end = self
                .message
                .ranges
                .get(words.end)
                .map_or(self.message.text.len(), |next| next.start);
            Section {
                bytes: self.message.ranges[words.start].start..end,
                source: source_of(role),
                pattern: None,
            }
        });
        each.collect()
    }

    fn sections(&self) -> Vec<Section> {
        let sources: Vec<_> = self.roles.iter().map(|role| source_of(*role)).collect();
        let mut sections = Vec::new();
        for (source, run) in runs(&sources) {
            let parts = match source {
                Source::System => self.sentences(run),
                Source::Retrieved => self.documents(run),
                _ => vec![run],
            };
            for words in parts.into_iter().filter_map(|words| self.trimmed(words)) {
                let pattern = match source {
                    Source::System => Some(self.pattern(words.clone())),
                    // A document is the same wherever it is in the list.
                    Source::Retrieved => {
                        let bullet =
                            bullet_length(&self.message.words[words.clone()]).min(words.len() - 1);
                        let text = &self.message.text
                            [self.message.bytes(&(words.start + bullet..words.end))];
                        Some([text; 2].map(str::to_owned))
                    }
                    _ => None,
                };
                sections.push(Section {
                    bytes: self.message.bytes(&words),
                    source,
                    pattern,
                });
            }
        }
        sections
    }

    /// Without line breaks at its ends. None if nothing else is in it.
    pub(crate) fn trimmed(&self, words: Range<usize>) -> Option<Range<usize>> {
        let is_text = |at: &usize| !self.message.words[*at].is_newline();
        Some(words.clone().find(is_text)?..words.clone().rfind(is_text)? + 1)
    }

    /// Cuts before each word for which `begins` holds.
    fn cut(within: Range<usize>, begins: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let starts = (within.start + 1..within.end).filter(|at| begins(*at));
        let bounds: Vec<_> = [within.start]
            .into_iter()
            .chain(starts)
            .chain([within.end])
            .collect();
        bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    fn sentences(&self, within: Range<usize>) -> Vec<Range<usize>> {
        let words = &self.message.words;
        Self::cut(within, |at| {
            let is_written = matches!(self.roles[at - 1], Role::Fixed | Role::Passage);
            let is_numbering = at >= 2
                && (at == 2 || words[at - 3].is_newline())
                && bullet_length(&words[at - 2..]) == 2;
            let ranges = &self.message.ranges;
            let closes = |at: usize| {
                at > 0
                    && self.roles[at - 1] == Role::Fixed
                    && words[at].class == Class::Quote
                    && words[at - 1].is_stop()
                    && ranges[at - 1].end == ranges[at].start
            };
            let follows_end = (words[at - 1].is_stop() && !closes(at)) || closes(at - 1);
            words[at - 1].is_newline()
                || (is_written && follows_end && !words[at].is_stop() && !is_numbering)
        })
    }

    /// At bullets, or else at blank lines, or else at each line.
    pub(crate) fn documents(&self, within: Range<usize>) -> Vec<Range<usize>> {
        let Message {
            words,
            ranges,
            text,
            ..
        } = self.message;
        let begins_line = |at: usize| words[at - 1].is_newline();
        let at_bullets = Self::cut(within.clone(), |at| {
            begins_line(at) && bullet_length(&words[at..]) > 0
        });
        let at_blanks = Self::cut(within.clone(), |at| {
            begins_line(at) && text[ranges[at - 1].clone()].matches('\n').count() > 1
        });
        match (
            bullet_length(&words[within.clone()]) > 0,
            at_blanks.len() > 1,
        ) {
            (true, _) => at_bullets,
            (_, true) => at_blanks,
            _ => Self::cut(within, begins_line),
        }
    }

    /// The text with `{}` for each slot, and with the slots' names. In the first, the documents, the history and the
    /// question are left out, since a prompt may lack them.
    fn pattern(&self, words: Range<usize>) -> [String; 2] {
        let Message { text, ranges, .. } = self.message;
        let mut patterns = [String::new(), String::new()];
        for (role, run) in runs(&self.roles[words.clone()]) {
            let run = words.start + run.start..words.start + run.end;
            let name = match role {
                Role::Fixed | Role::Passage => None,
                Role::Value(Some(variable)) => Some(self.variables[variable].0.as_str()),
                Role::Value(None) => Some("value"),
                Role::Date => Some("date"),
                Role::Documents => Some("documents"),
                Role::History => Some("history"),
                Role::Question => Some("question"),
            };
            let space = if run.start > words.start {
                &text[ranges[run.start - 1].end..ranges[run.start].start]
            } else {
                ""
            };
            patterns.iter_mut().for_each(|pattern| *pattern += space);
            match name {
                None => patterns
                    .iter_mut()
                    .for_each(|pattern| *pattern += &text[self.message.bytes(&run)]),
                Some(name) => {
                    patterns[0] += if role.is_instruction() { "{}" } else { " " };
                    patterns[1] += &format!("{{{name}}}");
                }
            }
        }
        patterns
    }
}
