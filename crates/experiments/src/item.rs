//! One case of a dataset.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use tellwhy_model::{SpanId, TraceId, json, plain_fault};
use tellwhy_prompts::Variables;
use tellwhy_replay::{Document, RETRIEVED};
use utoipa::ToSchema;

const MAX_BYTES: usize = 8 << 20;
const MAX_NAME_BYTES: usize = 255;
const MAX_ERASURE_TAGS: usize = 10_000;
/// What each field is also called, in other tools' files and in public data sets. The first is ours.
pub(crate) const INPUT: &[&str] = &["input", "inputs", "question", "query", "prompt"];
const EXPECTED: &[&str] = &[
    "expected",
    "expected_output",
    "expectedoutput",
    "expected_answer",
    "ground_truth",
    "reference",
    "ideal",
    "answer",
    "output",
    "outputs",
];
const FIELDS: [&[&str]; 11] = [
    INPUT,
    EXPECTED,
    &["id"],
    &["variables"],
    &["metadata"],
    &["images", "image"],
    &["split"],
    &["trace_id"],
    &["tenant", "tenant_id"],
    &["user_id"],
    &["erasure_tags"],
];
/// The variables in which a judge finds the documents that an answer is to rest on.
const CONTEXT: [&str; 8] = [
    RETRIEVED,
    "documents",
    "context",
    "contexts",
    "passages",
    "articles",
    "sources",
    "chunks",
];

/// The part of an item that is encrypted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct ItemText {
    /// `{{input}}` in a prompt. If it is an object, its fields are variables too.
    pub input: Json,
    pub expected: Json,
    /// A prompt's other variables, such as the documents and the history of a trace.
    pub variables: Map<String, Json>,
    pub metadata: Map<String, Json>,
    /// Addresses or data URLs.
    pub images: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(as = DatasetItem)]
pub struct Item {
    pub id: String,
    #[serde(flatten)]
    pub text: ItemText,
    pub split: Option<String>,
    /// The trace and the call that it came from.
    pub trace_id: Option<TraceId>,
    pub span_id: Option<SpanId>,
    /// Hashes of the users and tenants whose erasure removes it. A copy that keeps them is erased too.
    pub erasure_tags: Vec<String>,
    /// The dataset's version in which it was last changed.
    pub version: u32,
    /// Its text is left out, because the key may not read it.
    pub is_withheld: bool,
}

/// A field with any other name becomes one of its `variables`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct NewItem {
    /// An item that has this id is replaced. By default it is made from the input and the variables.
    pub id: Option<String>,
    #[serde(flatten)]
    pub text: ItemText,
    pub split: Option<String>,
    /// Where its text came from, so that erasing that trace's user or tenant, or this one, erases it.
    pub trace_id: Option<TraceId>,
    #[serde(skip)]
    pub span_id: Option<SpanId>,
    pub tenant: Option<String>,
    pub user_id: Option<String>,
    /// Those of the item that it is a copy of.
    pub erasure_tags: Vec<String>,
}

/// A name as it is compared: `Expected Output` is `expected_output`.
pub(crate) fn plain_name(name: &str) -> String {
    name.trim().to_lowercase().replace([' ', '-'], "_")
}

pub(crate) fn is_field(name: &str) -> bool {
    FIELDS.concat().contains(&plain_name(name).as_str())
}

impl NewItem {
    /// From a row of a file, or an object of a request. The error says what is wrong with it.
    pub fn from_row(row: Json) -> Result<Self, String> {
        let Json::Object(mut others) = row else {
            return Err("it is not an object with an `input`".into());
        };
        // An export has these, and they say nothing of the item.
        if others.shift_remove("is_withheld").is_some() {
            others.retain(|name, _| name != "version" && name != "span_id");
        }
        let mut fields = Map::new();
        for names in FIELDS {
            let given = names
                .iter()
                .find_map(|name| others.keys().find(|key| plain_name(key) == *name));
            let Some(value) = given.cloned().and_then(|key| others.shift_remove(&key)) else {
                continue;
            };
            let value = match (names[0], value) {
                (_, Json::Null) => continue,
                ("images", Json::String(url)) => vec![url].into(),
                ("id" | "split" | "tenant" | "user_id", Json::Number(number)) => {
                    number.to_string().into()
                }
                ("metadata", note) if !note.is_object() => serde_json::json!({ "note": note }),
                (_, value) => value,
            };
            fields.insert(names[0].to_owned(), value);
        }
        let mut item: Self = serde_json::from_value(fields.into()).map_err(plain_fault)?;
        item.text.variables.extend(others);
        item.check()?;
        Ok(item)
    }

    pub fn check(&self) -> Result<(), String> {
        let is_name = |name: &String| {
            (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control)
        };
        let is_image = |url: &String| {
            ["data:image/", "https://", "http://"]
                .iter()
                .any(|start| url.starts_with(start))
        };
        let is_tag = |tag: &String| {
            let hash = tag.strip_prefix("anon-").unwrap_or_default();
            (1..=64).contains(&hash.len()) && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        let faults = [
            (self.text.input.is_null(), "it has no `input`"),
            (
                !self.id.iter().chain(&self.split).all(is_name),
                "its `id` and its `split` are each one line of up to 255 bytes",
            ),
            (
                !self.text.images.iter().all(is_image),
                "each of its `images` is an address, or a data URL such as data:image/png;base64,…",
            ),
            (
                self.erasure_tags.len() > MAX_ERASURE_TAGS || !self.erasure_tags.iter().all(is_tag),
                "its `erasure_tags` are not as an export wrote them; give `user_id` or `tenant` in their place",
            ),
            (
                serde_json::to_vec(&self.text).is_ok_and(|json| json.len() > MAX_BYTES),
                "it is over the limit of 8 MiB",
            ),
        ];
        faults
            .into_iter()
            .find(|(holds, _)| *holds)
            .map_or(Ok(()), |(_, fault)| Err(fault.into()))
    }
}

impl ItemText {
    /// What a prompt is filled in with.
    pub fn all_variables(&self) -> Variables {
        let mut all = self.variables.clone();
        all.insert("input".into(), self.input.clone());
        all.extend(self.input.as_object().cloned().unwrap_or_default());
        all
    }

    /// What the user asked, as a judge is shown it.
    pub fn question(&self) -> String {
        let field = INPUT.iter().find_map(|name| self.input.get(name));
        json::into_text(field.unwrap_or(&self.input).clone())
    }

    pub fn documents(&self) -> Vec<Document> {
        let variables = self.all_variables();
        let given = CONTEXT.iter().find_map(|name| {
            variables
                .get(*name)
                .filter(|value| !value.is_null() && *value != "")
        });
        let each = given.map_or(&[][..], |given| {
            given
                .as_array()
                .map_or(std::slice::from_ref(given), Vec::as_slice)
        });
        let document = |one: &Json| Document {
            id: one["id"].as_str().map(str::to_owned),
            text: json::into_text(
                one.get("text")
                    .or(one.get("content"))
                    .unwrap_or(one)
                    .clone(),
            ),
            label: None,
        };
        each.iter().map(document).collect()
    }
}
