//! A request's messages as one list of units: the template's sentences, and what was filled in.

mod cut;

use tellwhy_providers::{Message, Part, Role};

use crate::{Document, DocumentList};

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub units: Vec<Unit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    /// The whitespace before it.
    pub gap: String,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// A message that the template writes begins.
    Turn(Role),
    /// One of its texts ends.
    EndOfText,
    Sentence(Sentence),
    Documents(DocumentList),
    /// A conversation that was pasted in.
    History(String),
    /// One sentence of what the user wrote.
    Question(String),
    /// An image or the like.
    Part(Part),
    /// A whole earlier turn, or a step of an agent.
    Message(Message),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sentence(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Fixed(String),
    Slot { name: String, value: String },
}

impl Sentence {
    pub fn text(&self) -> String {
        self.written(|_, value| value.to_owned())
    }

    /// `slot` is given each slot's name and value.
    pub fn written(&self, slot: impl Fn(&str, &str) -> String) -> String {
        let each = self.0.iter().map(|piece| match piece {
            Piece::Fixed(text) => text.clone(),
            Piece::Slot { name, value } => slot(name, value),
        });
        each.collect()
    }
}

impl Prompt {
    pub fn messages(&self) -> Vec<Message> {
        let mut messages = Vec::new();
        let mut open = Message {
            role: Role::User,
            parts: Vec::new(),
        };
        let mut text = String::new();
        for Unit { gap, body } in &self.units {
            text += gap;
            match body {
                Body::Sentence(sentence) => text += &sentence.text(),
                Body::Documents(list) => list.write(&mut text),
                Body::History(own) | Body::Question(own) => text += own,
                Body::EndOfText => end_text(&mut text, &mut open),
                Body::Part(part) => {
                    end_text(&mut text, &mut open);
                    open.parts.push(part.clone());
                }
                Body::Turn(role) => {
                    end_message(&mut text, &mut open, &mut messages);
                    open.role = *role;
                }
                Body::Message(message) => {
                    end_message(&mut text, &mut open, &mut messages);
                    messages.push(message.clone());
                }
            }
        }
        end_message(&mut text, &mut open, &mut messages);
        messages
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.lists().flat_map(|list| &list.documents)
    }

    pub fn lists(&self) -> impl Iterator<Item = &DocumentList> {
        self.units.iter().filter_map(|unit| match &unit.body {
            Body::Documents(list) => Some(list),
            _ => None,
        })
    }

    pub fn lists_mut(&mut self) -> impl Iterator<Item = &mut DocumentList> {
        self.units
            .iter_mut()
            .filter_map(|unit| match &mut unit.body {
                Body::Documents(list) => Some(list),
                _ => None,
            })
    }

    /// Puts these in the place of the first list of documents, and empties any other.
    pub fn set_documents(&mut self, mut documents: Vec<Document>) {
        for list in self.lists_mut() {
            list.replace(std::mem::take(&mut documents));
        }
    }

    /// The sentences that the user wrote.
    pub fn question(&self) -> impl Iterator<Item = &str> {
        self.units.iter().filter_map(|unit| match &unit.body {
            Body::Question(sentence) => Some(sentence.as_str()),
            _ => None,
        })
    }
}

/// An edit may leave a text or a message empty, which providers refuse.
fn end_text(text: &mut String, message: &mut Message) {
    let text = std::mem::take(text);
    message
        .parts
        .extend((!text.trim().is_empty()).then_some(Part::Text(text)));
}

fn end_message(text: &mut String, open: &mut Message, messages: &mut Vec<Message>) {
    end_text(text, open);
    let parts = std::mem::take(&mut open.parts);
    messages.extend((!parts.is_empty()).then_some(Message {
        role: open.role,
        parts,
    }));
}
