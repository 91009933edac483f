//! A recorded call as a prompt with variables, and the values that it had. The prompt can then be
//! edited and kept, and the values become a dataset's item.

use serde_json::{Value as Json, json};
use tellwhy_prompts::{ChatMessage, Definition, Variables, literal};
use tellwhy_providers::{Message, Part, Role};

use crate::{Body, Piece, Prompt, Recorded, Unit};

const INPUT: &str = "input";
/// The variable that lists the documents one by one, for the judge and the signals.
pub const RETRIEVED: &str = "retrieved";

#[derive(Clone, Debug, Default)]
pub struct Reusable {
    pub definition: Definition,
    /// What the user asked, which is `{{input}}`.
    pub input: String,
    pub variables: Variables,
    pub images: Vec<String>,
}

impl Recorded {
    /// Filled in with its values, the prompt gives the recorded messages again.
    pub fn reusable(&self) -> Reusable {
        let gives_the_same = |reusable: &Reusable| {
            let mut variables = reusable.variables.clone();
            variables.insert(INPUT.into(), reusable.input.as_str().into());
            let request = reusable.definition.render(&variables, &reusable.images);
            request.is_ok_and(|request| {
                ChatMessage::all_of(&request.messages)
                    == ChatMessage::all_of(&self.request.messages)
            })
        };
        let of_template = self.prompt.as_ref().map(|prompt| self.with_slots(prompt));
        let mut reusable = of_template
            .filter(gives_the_same)
            .unwrap_or_else(|| self.with_slots(&whole_messages(&self.request.messages)));
        let in_prompt: Vec<_> = self.prompt.iter().flat_map(Prompt::documents).collect();
        if !in_prompt.is_empty() {
            let each = in_prompt
                .iter()
                .map(|document| json!({ "id": document.id, "text": document.text }));
            reusable.variables.insert(RETRIEVED.into(), each.collect());
        }
        reusable
    }

    fn with_slots(&self, prompt: &Prompt) -> Reusable {
        let mut reusable = Reusable {
            definition: Definition {
                messages: Vec::new(),
                ..Definition::of_request(&self.request)
            },
            ..Reusable::default()
        };
        let is_same_run = |a: &Unit, b: &Unit| {
            matches!(
                (&a.body, &b.body),
                (Body::Question(_), Body::Question(_)) | (Body::Message(_), Body::Message(_))
            )
        };
        let runs: Vec<_> = prompt.units.chunk_by(is_same_run).collect();
        let questions = runs
            .iter()
            .filter(|run| matches!(run[0].body, Body::Question(_)));
        let question = questions
            .max_by_key(|run| filled(run).len())
            .map(|run| run.as_ptr());
        let mut template = Prompt { units: Vec::new() };
        let mut has_asked = false;
        for run in runs {
            let body = match &run[0].body {
                Body::Sentence(sentence) => {
                    let pieces = sentence.0.iter().map(|piece| match piece {
                        Piece::Fixed(text) => literal(text),
                        Piece::Slot { name, value } => reusable.slot(name, value.as_str().into()),
                    });
                    Body::Question(pieces.collect())
                }
                Body::Question(_) if Some(run.as_ptr()) == question => {
                    has_asked = true;
                    reusable.input = filled(run);
                    Body::Question(format!("{{{{{INPUT}}}}}"))
                }
                Body::Question(_) => Body::Question(reusable.slot("text", filled(run).into())),
                Body::Documents(_) => {
                    Body::Question(reusable.slot("documents", filled(run).into()))
                }
                Body::History(_) => {
                    Body::Question(reusable.slot("conversation", filled(run).into()))
                }
                Body::Part(Part::Media(image)) if image.kind == tellwhy_model::BlockKind::Image => {
                    reusable.images.push(image.url());
                    Body::EndOfText
                }
                Body::Message(_) => {
                    let turns = ChatMessage::all_of(
                        &Prompt {
                            units: run.to_vec(),
                        }
                        .messages(),
                    );
                    let name = reusable
                        .variable(if has_asked { "steps" } else { "history" }, json!(turns));
                    let messages = &mut reusable.definition.messages;
                    messages.extend(ChatMessage::all_of(
                        &std::mem::replace(&mut template, Prompt { units: Vec::new() }).messages(),
                    ));
                    messages.push(ChatMessage {
                        placeholder: Some(name),
                        ..ChatMessage::default()
                    });
                    continue;
                }
                other => other.clone(),
            };
            template.units.push(Unit {
                gap: run[0].gap.clone(),
                body,
            });
        }
        reusable
            .definition
            .messages
            .extend(ChatMessage::all_of(&template.messages()));
        reusable
    }
}

/// The text of some units, without the whitespace before the first.
fn filled(run: &[Unit]) -> String {
    let messages = Prompt {
        units: run.to_vec(),
    }
    .messages();
    let text: String = messages.iter().flat_map(Message::texts).collect();
    text.strip_prefix(&run[0].gap).unwrap_or(&text).to_owned()
}

/// Where no template is known: the instructions are fixed, the user's last words are the input, and
/// all else is history.
fn whole_messages(messages: &[Message]) -> Prompt {
    let asking = messages
        .iter()
        .rposition(|message| message.role == Role::User && message.texts().next().is_some());
    let mut bodies = Vec::new();
    for (place, message) in messages.iter().enumerate() {
        if !message.role.instructs() && Some(place) != asking {
            bodies.push(Body::Message(message.clone()));
            continue;
        }
        bodies.push(Body::Turn(message.role));
        for part in &message.parts {
            bodies.push(match part {
                Part::Text(text) if message.role == Role::User => Body::Question(text.clone()),
                Part::Text(text) => {
                    Body::Sentence(crate::Sentence(vec![Piece::Fixed(text.clone())]))
                }
                other => Body::Part(other.clone()),
            });
            bodies.push(Body::EndOfText);
        }
    }
    let units = bodies.into_iter().map(|body| Unit {
        gap: String::new(),
        body,
    });
    Prompt {
        units: units.collect(),
    }
}

impl Reusable {
    fn slot(&mut self, name: &str, value: Json) -> String {
        format!("{{{{{}}}}}", self.variable(name, value))
    }

    /// Gives a name that no other value has.
    fn variable(&mut self, wanted: &str, value: Json) -> String {
        const TAKEN: [&str; 12] = [
            INPUT, RETRIEVED, "and", "or", "not", "in", "is", "if", "else", "true", "false", "none",
        ];
        let mut base = wanted.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if !base.starts_with(|first: char| first.is_ascii_alphabetic())
            || TAKEN.contains(&base.to_lowercase().as_str())
        {
            base.insert_str(0, "value_");
        }
        let numbered = (2..).map(|number| format!("{base}_{number}"));
        let mut names = [base.clone()].into_iter().chain(numbered);
        let name = names.find(|name| self.variables.get(name).is_none_or(|known| *known == value));
        let name = name.unwrap_or_default();
        self.variables.insert(name.clone(), value);
        name
    }
}
