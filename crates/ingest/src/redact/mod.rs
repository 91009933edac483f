//! Redaction: secrets become placeholders such as `[EMAIL]`, before anything is hashed or written.
//!
//! [`detectors`] say what a secret looks like, [`text`] replaces them in one string, and this file
//! visits every string.

mod checks;
mod detectors;
mod escapes;
mod text;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::Regex;
use tellwhy_model::{Attributes, Origin, ProjectHasher, Records, Value};

use self::detectors::{Detectors, IDENTIFIERS, regex};

/// A longer text is seldom repeated whole, and its copy would double the request.
const MAX_REMEMBERED: usize = 16 << 10;

/// What an attribute's key says of its value.
#[derive(Clone, Copy, PartialEq)]
enum Holds {
    Anything,
    /// The id of a user, a session or a tenant, which must stay distinct from others.
    Identifier,
    /// It may look like an IP address.
    Version,
    Credential(&'static str),
    /// It may be a secret that only its name gives away, as the digits under `ssn` are.
    Named,
}

impl Holds {
    fn by_key(key: &str) -> Self {
        static TELLING: LazyLock<Regex> = LazyLock::new(|| {
            let credentials = "(api[_-]?key|client_secret|secret_key)|(authorization|cookie|(?:access|refresh)_token)|(password|passwd)";
            regex(&format!(
                "(?i-u)(?:^|[._-])(?:({IDENTIFIERS})|(version(?:_id)?|release)|{credentials})$"
            ))
        });
        static NAMING: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                "(?i-u)ssn|social[ _-]?security|phone|mobile|fax|whatsapp|(?:tel|cell|key|secret|token|pass|pwd|pat)$",
            )
        });
        let Some(groups) = TELLING
            .is_match(key)
            .then(|| TELLING.captures(key))
            .flatten()
        else {
            return if NAMING.is_match(key) {
                Self::Named
            } else {
                Self::Anything
            };
        };
        let meanings = [
            Self::Identifier,
            Self::Version,
            Self::Credential("API_KEY"),
            Self::Credential("TOKEN"),
            Self::Credential("PASSWORD"),
        ];
        groups
            .iter()
            .skip(1)
            .zip(meanings)
            .find_map(|(group, meaning)| group.and(Some(meaning)))
            .unwrap_or(Self::Anything)
    }
}

pub struct Redactor {
    detectors: Detectors,
    hasher: ProjectHasher,
}

impl Redactor {
    /// `patterns` are the project's own, by the name of their placeholder.
    pub fn new(patterns: &BTreeMap<String, String>, hasher: ProjectHasher) -> Result<Self, String> {
        Ok(Self {
            detectors: Detectors::new(patterns)?,
            hasher,
        })
    }

    pub fn redact(&self, records: &mut Records) {
        Pass::new(self).records(records);
    }

    /// Whether it has a secret, or a placeholder where one was.
    pub fn touches(&self, text: &str) -> bool {
        self.replaced(text, Holds::Anything).is_some()
            || self
                .detectors
                .names()
                .any(|name| text.contains(&format!("[{name}]")))
    }

    pub fn text(&self, text: &mut String) {
        if let Some(redacted) = self.replaced(text, Holds::Anything) {
            *text = redacted;
        }
    }

    /// An id as it is stored: itself, or its pseudonym if it holds a secret.
    pub fn identifier(&self, id: &str) -> String {
        self.replaced(id, Holds::Identifier)
            .unwrap_or_else(|| id.to_owned())
    }

    /// `None` if the text holds no secret.
    fn replaced(&self, text: &str, holds: Holds) -> Option<String> {
        match holds {
            Holds::Credential(kind) if !text.is_empty() => Some(format!("[{kind}]")),
            Holds::Identifier => text::redact(self, text, true)
                .map(|_| self.hasher.pseudonym(text.trim().trim_matches('"'))),
            _ => text::redact(self, text, holds != Holds::Version),
        }
    }
}

/// Over one request. Its keys, its policies and an agent's history come again and again, and are
/// searched once.
struct Pass<'a> {
    redactor: &'a Redactor,
    clean_texts: RefCell<foldhash::HashSet<String>>,
    keys: RefCell<foldhash::HashMap<String, (Holds, Option<String>)>>,
}

impl<'a> Pass<'a> {
    fn new(redactor: &'a Redactor) -> Self {
        Self {
            redactor,
            clean_texts: RefCell::default(),
            keys: RefCell::default(),
        }
    }

    fn records(&self, records: &mut Records) {
        records.edit_origins(|origin| self.origin(origin));
        for span in &mut records.spans {
            self.strings([
                &mut span.name,
                &mut span.status_message,
                &mut span.trace_state,
            ]);
            self.attributes(&mut span.attributes);
            for event in &mut span.events {
                self.strings([&mut event.name]);
                self.attributes(&mut event.attributes);
            }
            for link in &mut span.links {
                self.strings([&mut link.trace_state]);
                self.attributes(&mut link.attributes);
            }
        }
        for log in &mut records.logs {
            self.strings([&mut log.event_name, &mut log.severity_text]);
            self.value(&mut log.body, Holds::Anything);
            self.attributes(&mut log.attributes);
        }
    }

    fn origin(&self, origin: &mut Origin) {
        self.strings([
            &mut origin.resource_schema_url,
            &mut origin.scope_name,
            &mut origin.scope_schema_url,
        ]);
        self.string(&mut origin.scope_version, Holds::Version);
        self.attributes(&mut origin.resource);
        self.attributes(&mut origin.scope_attributes);
    }

    fn attributes(&self, attributes: &mut Attributes) {
        attributes.edit(|entries| self.entries(entries));
    }

    fn entries(&self, entries: &mut [(String, Value)]) {
        let mut renamed = HashSet::new();
        for (number, (key, value)) in entries.iter_mut().enumerate() {
            let (holds, redacted) = self.key(key);
            match holds {
                Holds::Named => self.named_value(key, value),
                _ => self.value(value, holds),
            }
            if let Some(redacted) = redacted {
                // Two keys must not become one.
                *key = if renamed.insert(redacted.clone()) {
                    redacted
                } else {
                    format!("{redacted}#{number}")
                };
            }
        }
    }

    /// Redacts the value as it would be if it came with its name in JSON.
    fn named_value(&self, name: &str, value: &mut Value) {
        self.value(value, Holds::Anything);
        if matches!(value, Value::String(_) | Value::Int(_)) {
            let field = serde_json::json!({ name: value.to_json() }).to_string();
            let redacted = self.redactor.replaced(&field, Holds::Anything);
            let redacted = redacted
                .and_then(|field| serde_json::from_str::<BTreeMap<String, String>>(&field).ok());
            if let Some(text) = redacted.and_then(|field| field.into_values().next()) {
                *value = Value::String(text);
            }
        }
    }

    /// In a command's arguments, a secret comes after the flag that names it.
    fn items(&self, items: &mut [Value], holds: Holds) {
        let mut flag: Option<String> = None;
        for item in items {
            self.value(item, holds);
            if let (Some(flag), Value::String(argument)) = (&flag, &mut *item) {
                let redacted = self
                    .redactor
                    .replaced(&format!("{flag} {argument}"), Holds::Anything);
                if let Some(redacted) = redacted
                    .as_deref()
                    .and_then(|pair| pair.strip_prefix(flag.as_str()))
                {
                    *argument = redacted.trim_start().to_owned();
                }
            }
            flag = item
                .as_str()
                .filter(|text| text.starts_with('-') && !text.contains(' '))
                .map(str::to_owned);
        }
    }

    fn value(&self, value: &mut Value, holds: Holds) {
        match value {
            Value::String(text) => self.string(text, holds),
            Value::Array(items) => self.items(items, holds),
            Value::Map(entries) => self.entries(entries),
            Value::Bytes(base64) => {
                let text = BASE64_STANDARD
                    .decode(&base64)
                    .ok()
                    .and_then(|bytes| String::from_utf8(bytes).ok());
                if let Some(redacted) = text.and_then(|text| self.replaced(&text, holds)) {
                    *base64 = BASE64_STANDARD.encode(redacted);
                }
            }
            // A card may be sent as a number, and so may an id.
            Value::Int(number) if *number > 1_000_000_000_000 || holds == Holds::Identifier => {
                if let Some(redacted) = self.replaced(&number.to_string(), holds) {
                    *value = Value::String(redacted);
                }
            }
            Value::Null | Value::Bool(_) | Value::Int(_) | Value::Float(_) => {}
        }
    }

    fn strings<const N: usize>(&self, strings: [&mut String; N]) {
        strings
            .into_iter()
            .for_each(|text| self.string(text, Holds::Anything));
    }

    fn string(&self, text: &mut String, holds: Holds) {
        if let Some(redacted) = self.replaced(text, holds) {
            *text = redacted;
        }
    }

    /// What it says of its value, and its own redaction.
    fn key(&self, key: &str) -> (Holds, Option<String>) {
        let mut keys = self.keys.borrow_mut();
        keys.get(key).cloned().unwrap_or_else(|| {
            let found = (
                Holds::by_key(key),
                self.redactor.replaced(key, Holds::Anything),
            );
            keys.entry(key.to_owned()).or_insert(found).clone()
        })
    }

    fn replaced(&self, text: &str, holds: Holds) -> Option<String> {
        if holds != Holds::Anything || text.len() > MAX_REMEMBERED {
            return self.redactor.replaced(text, holds);
        }
        if self.clean_texts.borrow().contains(text) {
            return None;
        }
        let redacted = self.redactor.replaced(text, holds);
        self.clean_texts
            .borrow_mut()
            .extend(redacted.is_none().then(|| text.to_owned()));
        redacted
    }
}
