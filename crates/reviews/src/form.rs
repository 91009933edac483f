//! The scores that a reviewer gives, each of a type.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tellwhy_model::did_you_mean;
use utoipa::ToSchema;

const MAX_QUESTIONS: usize = 20;
const MAX_CHOICES: usize = 50;
const MAX_WORD_BYTES: usize = 64;
const MAX_HINT_BYTES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScoreType {
    /// Yes or no, stored as 1 or 0.
    Boolean,
    /// A whole number from `min` to `max`: by default, 1 to 5.
    Rating,
    /// Any number from `min` to `max`: by default, 0 to 1.
    Number,
    /// One of `choices`, stored as a label.
    Choice,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FormScore {
    /// With the name of a judge's score, its labels are held against that judge.
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ScoreType,
    /// What the reviewer is asked.
    #[serde(default)]
    pub description: String,
    pub min: Option<f64>,
    pub max: Option<f64>,
    #[serde(default)]
    pub choices: Vec<String>,
    /// Whether the reviewer may leave it out.
    #[serde(default)]
    pub optional: bool,
}

/// One answer on a form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum Mark {
    Number(f64),
    Choice(String),
}

/// By the name of each score.
pub type Marks = BTreeMap<String, Mark>;

impl Mark {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Choice(_) => None,
        }
    }
}

fn is_word(word: &str) -> bool {
    (1..=MAX_WORD_BYTES).contains(&word.len()) && !word.contains(char::is_control)
}

impl FormScore {
    /// Its two ends. A choice has none.
    pub fn scale(&self) -> Option<[f64; 2]> {
        let [min, max] = match self.kind {
            ScoreType::Boolean | ScoreType::Number => [0.0, 1.0],
            ScoreType::Rating => [1.0, 5.0],
            ScoreType::Choice => return None,
        };
        Some([self.min.unwrap_or(min), self.max.unwrap_or(max)])
    }

    fn tidied(mut self) -> Result<Self, String> {
        self.name = self.name.trim().to_owned();
        for choice in &mut self.choices {
            *choice = choice.trim().to_owned();
        }
        if !is_word(&self.name) || self.description.len() > MAX_HINT_BYTES {
            return Err(format!(
                "a score's name has 1 to {MAX_WORD_BYTES} bytes on one line, and its description up to {MAX_HINT_BYTES}"
            ));
        }
        let distinct: BTreeSet<_> = self.choices.iter().map(|one| one.to_lowercase()).collect();
        let has_ends = self.min.is_some() || self.max.is_some();
        let fault = match (self.kind, self.scale()) {
            (_, None) => (has_ends
                || !(2..=MAX_CHOICES).contains(&self.choices.len())
                || distinct.len() < self.choices.len()
                || !self.choices.iter().all(|choice| is_word(choice)))
            .then_some("has 2 to 50 different `choices` of up to 64 bytes, and no `min` or `max`"),
            _ if !self.choices.is_empty() => Some("has `choices`, so its type must be `choice`"),
            (ScoreType::Boolean, _) => {
                has_ends.then_some("is yes or no, and has no `min` or `max`")
            }
            (_, Some([min, max])) if !(-1e9 < min && min < max && max < 1e9) => {
                Some("needs a `min` that is less than its `max`, both within a billion")
            }
            (ScoreType::Rating, Some([min, max])) => {
                (min.fract() != 0.0 || max.fract() != 0.0 || max - min > 10.0)
                    .then_some("is a rating, of up to 11 whole numbers; for more, use `number`")
            }
            _ => None,
        };
        match fault {
            Some(fault) => Err(format!("the score `{}` {fault}", self.name)),
            None => Ok(self),
        }
    }

    fn mark(&self, given: &Json) -> Result<Mark, String> {
        let written = given.as_str().map_or(given.to_string(), str::to_owned);
        let written = written.trim().to_lowercase();
        let Some([min, max]) = self.scale() else {
            let mut choices = self.choices.iter();
            let choice = choices.find(|choice| choice.to_lowercase() == written);
            return choice
                .map(|choice| Mark::Choice(choice.clone()))
                .ok_or_else(|| format!("`{}` is one of {}", self.name, self.choices.join(", ")));
        };
        let number = match (self.kind, written.as_str()) {
            (ScoreType::Boolean, "true" | "yes") => Some(1.0),
            (ScoreType::Boolean, "false" | "no") => Some(0.0),
            _ => written.parse::<f64>().ok(),
        };
        let fits = |number: &f64| {
            (min..=max).contains(number)
                && (self.kind == ScoreType::Number || number.fract() == 0.0)
        };
        number.filter(fits).map(Mark::Number).ok_or_else(|| {
            let wanted = match self.kind {
                ScoreType::Boolean => "yes or no".to_owned(),
                ScoreType::Rating => format!("a whole number from {min} to {max}"),
                _ => format!("a number from {min} to {max}"),
            };
            format!("`{}` is {wanted}", self.name)
        })
    }
}

/// The form as it is kept. The error says what is wrong with it.
pub fn checked_form(form: Vec<FormScore>) -> Result<Vec<FormScore>, String> {
    if form.len() > MAX_QUESTIONS {
        return Err(format!("a form has up to {MAX_QUESTIONS} scores"));
    }
    let form: Vec<_> = form
        .into_iter()
        .map(FormScore::tidied)
        .collect::<Result<_, _>>()?;
    let mut names = BTreeSet::new();
    match form.iter().find(|score| !names.insert(&score.name)) {
        Some(twice) => Err(format!("the form has `{}` twice", twice.name)),
        None => Ok(form),
    }
}

/// A reviewer's answers, held against the form.
pub fn marks(form: &[FormScore], given: &BTreeMap<String, Json>) -> Result<Marks, String> {
    let names: Vec<_> = form.iter().map(|score| score.name.as_str()).collect();
    if let Some(unknown) = given.keys().find(|name| !names.contains(&name.as_str())) {
        return Err(format!(
            "the form has no score `{unknown}`; {}",
            did_you_mean(unknown, &names)
        ));
    }
    let mut marks = Marks::new();
    for score in form {
        match given.get(&score.name).filter(|given| !given.is_null()) {
            Some(given) => _ = marks.insert(score.name.clone(), score.mark(given)?),
            None if score.optional => {}
            None => return Err(format!("give `{}` too", score.name)),
        }
    }
    Ok(marks)
}
