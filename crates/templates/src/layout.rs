//! What each word of one message is there for.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::calls::Message;
use crate::tree::{Filled, Node, Slot};
use crate::words::{Class, Word, bullet_length, find};

/// How far before a slot its label is looked for, in bytes.
const LABEL_BYTES: usize = 48;
/// Up to this many fixed words between two documents are their markup.
const MARKUP_WORDS: usize = 24;
/// A message with more is data, such as a table of numbers, and is left as it is stored.
const MAX_SLOTS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Fixed,
    /// A name, an id or the like, with the number of its variable if that was sent.
    Value(Option<usize>),
    Date,
    /// Instructions that differ between prompts, such as a tenant's own.
    Passage,
    Documents,
    History,
    Question,
}

impl Role {
    pub(crate) fn is_instruction(self) -> bool {
        !matches!(self, Self::Documents | Self::History | Self::Question)
    }
}

fn pattern(words: &str) -> Regex {
    Regex::new(&format!("(?i){words}")).expect("the pattern is valid")
}

static QUESTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"quest|query|\bask|\bq\b|pregunta|pergunta|frag[et]|domanda|demande|вопрос|问|問|질문")
});
static SPEAKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern("user|customer|human|input|message|request|usuario|utilisateur|nutzer|用户")
});
static DOCUMENTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[ck]onte[xs]t|arti[ckg]|artículo|do[ck]u|\bdocs?\b|source|passage|excerpt|snippet|chunk|knowledge|results|reference|evidence|\bfaq|fuente|quelle|контекст|документ|стать|文[档章書]|资料|資料|上下文|参考|記事|문서",
    )
});
static HISTORY: LazyLock<Regex> = LazyLock::new(|| {
    pattern("histor|conversa|transcript|so far|verlauf|истори|历史|对话|履歴|会話")
});
static TURNS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^\W{0,2}(?:assistant|ai|bot|agent|asistente|助手)\W{0,2}[:：][ \t]*\S")
});

/// A message while its words are given their roles.
struct Layout<'a> {
    message: &'a Message,
    roles: Vec<Role>,
}

/// None if the message is the user's and no question is found in it.
pub(crate) fn roles(
    message: &Message,
    template: &Node,
    variables: &[(String, Vec<Word>)],
    is_system: bool,
) -> Option<Vec<Role>> {
    let mut layout = Layout {
        message,
        roles: vec![Role::Fixed; message.words.len()],
    };
    let filled = Some(template.read(&message.words)).filter(|filled| filled.len() <= MAX_SLOTS)?;
    let question = filled
        .iter()
        .enumerate()
        .filter(|_| !is_system)
        .map(|(number, slot)| (layout.likeness_to_question(slot), number));
    let question = question
        .filter(|(likeness, _)| *likeness > -2.0)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, number)| number);
    for (number, slot) in filled
        .iter()
        .enumerate()
        .filter(|(number, _)| Some(*number) != question)
    {
        let role = layout.role_of(
            slot,
            is_system,
            question.is_some_and(|question| question.abs_diff(number) == 1),
        );
        let words = if role.is_instruction() {
            slot.words.clone()
        } else {
            layout.widened(slot)
        };
        layout.roles[words].fill(role);
    }
    layout.mark_lists();
    layout.mark_headers();
    if let Some(number) = question {
        let words = layout.widened(&filled[number]);
        layout.roles[words].fill(Role::Question);
        layout.join_questions();
        layout.part_examples();
    }
    layout.mark_variables(variables, is_system);
    for (role, word) in layout.roles.iter_mut().zip(&message.words) {
        if word.class == Class::Date && role.is_instruction() {
            *role = Role::Date;
        }
    }
    if !is_system && !layout.roles.contains(&Role::Question) {
        layout.take_question_from_history()?;
    }
    Some(layout.roles)
}

/// Each run of words with one role.
pub(crate) fn runs<T: PartialEq + Copy>(roles: &[T]) -> impl Iterator<Item = (T, Range<usize>)> {
    roles.chunk_by(|a, b| a == b).scan(0, |start, run| {
        *start += run.len();
        Some((run[0], *start - run.len()..*start))
    })
}

impl Layout<'_> {
    fn line_start(&self, word: usize) -> usize {
        self.message.words[..word]
            .iter()
            .rposition(|word| word.is_newline())
            .map_or(0, |at| at + 1)
    }

    /// The sentence or heading just before some words.
    fn label(&self, filled: &Filled) -> &str {
        let words = &self.message.words;
        let line = self.line_start(filled.words.start);
        let start = if self.is_list(filled) {
            line
        } else {
            filled.words.start
        };
        let Some(last) = words[..start]
            .iter()
            .rposition(|word| word.is_alphanumeric())
        else {
            return "";
        };
        let first = words[..last]
            .iter()
            .rposition(|word| word.ends_sentence())
            .map_or(0, |at| at + 1);
        let bytes = self.message.bytes(&(first..last + 1));
        let text = &self.message.text;
        &text[text.floor_char_boundary(bytes.start.max(bytes.end.saturating_sub(LABEL_BYTES)))
            ..bytes.end]
    }

    fn is_list(&self, filled: &Filled) -> bool {
        bullet_length(&self.message.words[self.line_start(filled.words.start)..]) > 0
    }

    /// Where a label names several things, as "answer the question from these articles" does, the last is meant.
    fn labelled(&self, filled: &Filled) -> Option<Role> {
        role_named(self.label(filled))
    }

    fn is_history(&self, filled: &Filled) -> bool {
        let words = &self.message.words;
        // What the user said earlier has a reply on the next line.
        let reply = if SPEAKER.is_match(self.label(filled)) {
            words[filled.words.end..].iter().take(5).count()
        } else {
            0
        };
        let turns = self
            .message
            .bytes(&(self.line_start(filled.words.start)..filled.words.end + reply));
        TURNS.is_match(&self.message.text[turns]) || self.labelled(filled) == Some(Role::History)
    }

    fn likeness_to_question(&self, filled: &Filled) -> f32 {
        let slot = filled.slot.unwrap_or_default();
        let is_asked = self
            .message
            .words
            .get(filled.words.end)
            .is_some_and(|next| next.class == Class::QuestionMark);
        let by_label = match self.labelled(filled) {
            _ if self.is_history(filled) || self.is_list(filled) => -6.0,
            Some(Role::Question) => 4.0,
            Some(_) if !is_asked && slot.asking < 0.5 => -4.0,
            _ => f32::from(SPEAKER.is_match(self.label(filled))),
        };
        let by_length = if slot.is_long() || filled.slot.is_none() {
            1.5
        } else {
            -0.5
        } - f32::from(slot.has_lines);
        by_label + by_length + 3.0 * slot.asking.max(is_asked.into())
    }

    fn role_of(&self, filled: &Filled, is_system: bool, is_beside_question: bool) -> Role {
        let Some(slot) = filled.slot else {
            return Role::Passage;
        };
        let is_documents = self.labelled(filled) == Some(Role::Documents);
        let is_labelled = self.roles[..filled.words.start]
            .iter()
            .zip(&self.message.words)
            .any(|(role, word)| *role == Role::Fixed && word.class == Class::Colon);
        match slot {
            _ if !slot.is_long() => Role::Value(None),
            _ if self.is_history(filled) => Role::History,
            _ if is_documents => Role::Documents,
            Slot {
                is_shared: true, ..
            } if is_system => Role::Passage,
            Slot {
                is_personal: true, ..
            } => Role::Value(None),
            _ if self.is_list(filled) => Role::Documents,
            // With nothing fixed to part them, both are what the user wrote.
            _ if is_beside_question && !is_labelled && slot.typical < 8 * Slot::LONG => {
                Role::Question
            }
            _ if slot.has_lines || slot.typical >= 2 * Slot::LONG => Role::Documents,
            _ => Role::Value(None),
        }
    }

    /// Values may all begin or end alike, as questions end in a question mark. That is theirs, and not the template's.
    fn widened(&self, filled: &Filled) -> Range<usize> {
        let words = &self.message.words;
        let slot = filled.slot.unwrap_or_default();
        let Range { mut start, mut end } = filled.words;
        let is_sentence =
            slot.is_long() && slot.begins_sentence && words[start].class == Class::Capital;
        let bounds =
            |word: &Word| word.ends_sentence() || matches!(word.class, Class::Colon | Class::Quote);
        if !is_sentence {
            start = words[..start]
                .iter()
                .rposition(bounds)
                .map_or(0, |at| at + 1);
        }
        let goes_on = |next: &Word| !slot.is_long() || next.class != Class::Capital;
        if !words[end - 1].ends_sentence() && words.get(end).is_some_and(goes_on) {
            end += words[end..]
                .iter()
                .take_while(|word| !word.ends_sentence() && word.class != Class::Quote)
                .count();
        }
        start
            ..end
                + words[end..]
                    .iter()
                    .take_while(|word| word.is_stop())
                    .count()
    }

    /// A question of several sentences may have been learnt as several slots, or with a fixed "What can I do?".
    fn join_questions(&mut self) {
        let words = &self.message.words;
        let is_asked = |role: &Role| *role == Role::Question;
        let (Some(first), Some(last)) = (
            self.roles.iter().position(is_asked),
            self.roles.iter().rposition(is_asked),
        ) else {
            return;
        };
        let line = words[last + 1..].iter().take_while(|word| {
            !word.is_newline() && !matches!(word.class, Class::Colon | Class::Quote)
        });
        let more = line
            .enumerate()
            .filter(|(_, word)| word.class == Class::QuestionMark)
            .last()
            .map_or(0, |(at, _)| at + 1);
        self.roles[first..=last + more].fill(Role::Question);
    }

    /// Worked examples come before the question, each under the same label as it has.
    fn part_examples(&mut self) {
        let words = &self.message.words;
        let Some((_, asked)) = runs(&self.roles).find(|(role, _)| *role == Role::Question) else {
            return;
        };
        let label = &words[self.line_start(asked.start)..asked.start];
        let has_label = |at: &usize| {
            words[*at - 1].is_newline()
                && words[*at..asked.end].starts_with(label)
                && at + label.len() < asked.end
        };
        let own = asked.start - label.len();
        if !label.last().is_some_and(|word| word.class == Class::Colon) {
            return;
        }
        let first = (1..own).find(has_label).unwrap_or(own);
        let last = (asked.start + 1..asked.end).rfind(has_label).unwrap_or(own);
        // Examples that are always the same are instructions, and may be edited.
        if 3 * self.roles[first..last]
            .iter()
            .filter(|role| **role != Role::Fixed)
            .count()
            > last - first
        {
            self.roles[first..last].fill(Role::History);
            self.roles[last..last + label.len()].fill(Role::Fixed);
        }
    }

    /// A line such as `file_path: a.md` is its document's, also where it comes first and so looks fixed.
    fn mark_headers(&mut self) {
        let words = &self.message.words;
        let Some(start) = self.roles.iter().position(|role| *role == Role::Documents) else {
            return;
        };
        let end = self
            .roles
            .iter()
            .rposition(|role| *role == Role::Documents)
            .unwrap_or(start);
        let Some(last) = words[..start].iter().rposition(|word| !word.is_newline()) else {
            return;
        };
        let line = self.line_start(last);
        let key = &words[line..words.len().min(line + 2)];
        let comes_again =
            (start + 1..end).any(|at| words[at - 1].is_newline() && words[at..].starts_with(key));
        let has_value = start - line <= MARKUP_WORDS / 2
            && self.roles[line..start].contains(&Role::Value(None));
        let is_metadata = words[line].class == Class::Letters
            && words[start..end]
                .iter()
                .take(Slot::LONG)
                .any(|word| word.is_newline());
        if key.get(1).is_some_and(|word| word.class == Class::Colon)
            && (comes_again || has_value || (is_metadata && last + 1 == start))
        {
            self.roles[line..start].fill(Role::Documents);
        }
    }

    /// A list is documents whole: its bullets, its markup, and an item that is in every prompt.
    fn mark_lists(&mut self) {
        let words = &self.message.words;
        let breaks: Vec<_> = words.iter().map(|word| word.is_newline()).collect();
        let lines: Vec<_> = runs(&breaks)
            .filter(|(is_break, _)| !is_break)
            .map(|(_, line)| line)
            .collect();
        let bullet = |line: &Range<usize>| bullet_length(&words[line.clone()]);
        for list in lines
            .chunk_by(|a, b| bullet(a) > 0 && bullet(a) == bullet(b))
            .filter(|list| bullet(&list[0]) > 0)
        {
            let whole = list[0].start..list[list.len() - 1].end;
            let opening = |line: &Range<usize>| words.get(line.start + bullet(line));
            let are_alike = list.len() > 1
                && list.iter().all(|line| {
                    opening(line) == opening(&list[0])
                        && self.roles[line.clone()].contains(&Role::Value(None))
                });
            if are_alike || self.roles[whole.clone()].contains(&Role::Documents) {
                self.roles[whole].fill(Role::Documents);
            }
        }
        let is_document: Vec<_> = self
            .roles
            .iter()
            .map(|role| *role == Role::Documents)
            .collect();
        for (_, between) in runs(&is_document).filter(|(is_document, _)| !is_document) {
            let is_inside =
                between.start > 0 && between.end < words.len() && between.len() <= MARKUP_WORDS;
            let is_markup = self.roles[between.clone()]
                .iter()
                .all(|role| role.is_instruction())
                && !words[between.clone()].iter().any(|word| word.is_stop());
            if is_inside && is_markup {
                self.roles[between].fill(Role::Documents);
            }
        }
    }

    /// What the application says of its own variables comes first. A variable that never varies within a release may
    /// still be edited, so that stays fixed.
    fn mark_variables(&mut self, variables: &[(String, Vec<Word>)], is_system: bool) {
        let words = &self.message.words;
        for (number, (name, value)) in variables.iter().enumerate() {
            let is_open = |at: &usize| {
                self.roles[*at..*at + value.len()]
                    .iter()
                    .any(|role| *role != Role::Fixed)
            };
            let places = words
                .windows(value.len())
                .enumerate()
                .filter(|(_, window)| window == value)
                .map(|(at, _)| at);
            let role = role_named(name)
                .or((name == "input" || name == "message").then_some(Role::Question));
            let Some(at) = places
                .clone()
                .find(is_open)
                .or_else(|| role.and(find(words, value)))
            else {
                continue;
            };
            let within = at..at + value.len();
            match role {
                // The root's input may be the whole prompt.
                Some(Role::Question) if is_system || value.len() == words.len() => {}
                Some(Role::Question) => {
                    let guessed = self
                        .roles
                        .iter()
                        .enumerate()
                        .filter(|(at, role)| **role == Role::Question && !within.contains(at));
                    let guessed: Vec<_> = guessed.map(|(at, _)| at).collect();
                    let role = if guessed.len() >= 2 * Slot::LONG {
                        Role::Documents
                    } else {
                        Role::Value(None)
                    };
                    guessed.into_iter().for_each(|at| self.roles[at] = role);
                    self.roles[within].fill(Role::Question);
                }
                Some(role) => self.roles[within].fill(role),
                None if self.roles[within.clone()].contains(&Role::Value(None)) => {
                    self.roles[within].fill(Role::Value(Some(number)))
                }
                None => {}
            }
        }
    }

    /// A pasted conversation ends with the question.
    fn take_question_from_history(&mut self) -> Option<()> {
        let last = self.roles.iter().rposition(|role| *role == Role::History)?;
        let line = self.line_start(last);
        let speaker = self.message.words[line..=last]
            .iter()
            .take(3)
            .position(|word| word.class == Class::Colon);
        let start = line + speaker.map_or(0, |at| at + 1);
        (start <= last).then(|| self.roles[start..=last].fill(Role::Question))
    }
}

fn role_named(label: &str) -> Option<Role> {
    let named = [
        (&QUESTION, Role::Question),
        (&DOCUMENTS, Role::Documents),
        (&HISTORY, Role::History),
    ];
    let ends = named
        .into_iter()
        .filter_map(|(pattern, role)| Some((pattern.find_iter(label).last()?.end(), role)));
    ends.max_by_key(|(end, _)| *end).map(|(_, role)| role)
}
