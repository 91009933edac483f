//! The documents of a prompt, with the markup that lists them.

/// The null keeps a mark apart from the same letters in a prompt.
const ID: &str = "\0{id}";
const NUMBER: &str = "\0{n}";

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub id: Option<String>,
    pub text: String,
    /// What stands before it on its line, or from the line that has its id, with a mark for its id or its number. `None` if it is in no prompt.
    pub label: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DocumentList {
    pub documents: Vec<Document>,
    /// What stands between each two. They stay in place when documents move.
    separators: Vec<String>,
}

impl Document {
    /// Whether this is the hit, whole or cut short.
    pub fn is_from(&self, hit: &Self) -> bool {
        let own = self.text.trim_end_matches(['.', '…']).trim_end();
        self.text.contains(&hit.text) || (!own.is_empty() && hit.text.starts_with(own))
    }
}

impl DocumentList {
    /// `lead` is all that stands between the last document and this one.
    pub(crate) fn push(&mut self, lead: &str, id: Option<String>, text: &str) {
        // A heading with its id may be on a line of its own.
        let heading = id
            .as_ref()
            .and_then(|id| lead.rfind(id.as_str()))
            .unwrap_or(lead.len());
        let line_start = match lead[..heading].rfind('\n') {
            _ if self.documents.is_empty() => 0,
            Some(newline) => newline + 1,
            None => lead.len() - lead.trim_start().len(),
        };
        let (separator, label) = lead.split_at(line_start);
        if !self.documents.is_empty() {
            self.separators.push(separator.to_owned());
        }
        let number = (self.documents.len() + 1).to_string();
        let mut numbers = label
            .split(|character: char| !character.is_ascii_digit())
            .filter(|digits| !digits.is_empty());
        let label = match id.as_deref().filter(|id| label.contains(id)) {
            Some(id) if id != number => label.replace(id, ID),
            _ if numbers.next() == Some(&number) => label.replacen(&number, NUMBER, 1),
            _ => label.to_owned(),
        };
        self.documents.push(Document {
            id,
            text: text.to_owned(),
            label: Some(label),
        });
    }

    /// The label of the last document, which one that is added gets too.
    pub fn label(&self) -> &str {
        self.documents
            .last()
            .and_then(|last| last.label.as_deref())
            .unwrap_or_default()
    }

    pub fn replace(&mut self, mut documents: Vec<Document>) {
        for document in &mut documents {
            document
                .label
                .get_or_insert_with(|| self.label().to_owned());
        }
        self.documents = documents;
    }

    pub(crate) fn write(&self, text: &mut String) {
        for (place, document) in self.documents.iter().enumerate() {
            if let Some(before) = place.checked_sub(1) {
                let separator = self.separators.get(before).or(self.separators.last());
                *text += separator.map_or("\n", String::as_str);
            }
            let number = (place + 1).to_string();
            let label = document
                .label
                .as_deref()
                .unwrap_or_default()
                .replace(NUMBER, &number);
            *text += &label.replace(ID, document.id.as_ref().unwrap_or(&number));
            *text += &document.text;
        }
    }
}
