//! A provider's request, parted into its prompt and its parameters. `sdks/request-parameters.json`
//! has the cases.

use serde_json::{Map, Value as Json, json};

use crate::messages::{field, items};

/// What these hold are parameters of the request itself.
const WRAPPERS: [&str; 3] = ["config", "generation_config", "extra_body"];
/// Messages, tools, what differs from one request to the next, and settings of the client.
const LEFT_OUT: &str =
    "messages input contents prompt system instructions system_instruction prediction suffix documents
    tools functions mcp_servers
    user metadata labels safety_identifier conversation container cached_content
    timeout signal abort_signal extra_query http_options client api_base";
/// A name that has one of these words is a secret's.
const SECRET_WORDS: &str = "header headers secret secrets password credential credentials auth authorization authentication cookie cookies";
/// And so is a name that ends in one of these.
const SECRET_ENDINGS: &str = "key keys apikey apikeys token url";

/// With names in snake case, and the wrappers opened.
pub(crate) fn unwrapped(parameters: Json) -> Map<String, Json> {
    let mut request = Map::new();
    let Json::Object(parameters) = parameters else {
        return request;
    };
    for (name, value) in parameters {
        let name = snake_case(&name);
        if WRAPPERS.contains(&name.as_str()) {
            request.extend(unwrapped(value));
        } else if !value.is_null() {
            request.insert(name, value);
        }
    }
    request
}

/// The system prompt, where a provider's request holds it apart from the messages.
pub(crate) fn system_message(request: &Map<String, Json>) -> Option<Json> {
    let system = ["system", "instructions", "system_instruction"]
        .into_iter()
        .find_map(|name| request.get(name))?;
    Some(json!({ "role": "system", "content": field(system, &["parts"]).unwrap_or(system) }))
}

pub(crate) fn parameter_attributes(mut request: Map<String, Json>) -> Vec<(String, Json)> {
    request.retain(|name, _| name != "model" && !is_among(LEFT_OUT, name));
    let mut attributes = Vec::new();
    flatten("gen_ai.request", public_fields(request), &mut attributes);
    attributes
}

/// The host and the port.
pub(crate) fn server_of(base_url: &str) -> Option<(String, Option<u16>)> {
    let scheme = if base_url.contains("://") {
        ""
    } else {
        "unknown://"
    };
    let url = reqwest::Url::parse(&format!("{scheme}{base_url}")).ok()?;
    Some((
        url.host_str()?.trim_matches(['[', ']']).to_owned(),
        url.port_or_known_default(),
    ))
}

pub(crate) fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut is_inside_word = false;
    for letter in name.chars() {
        if is_inside_word && letter.is_ascii_uppercase() {
            snake.push('_');
        }
        is_inside_word = letter.is_ascii_lowercase() || letter.is_ascii_digit();
        snake.push(if letter == '-' {
            '_'
        } else {
            letter.to_ascii_lowercase()
        });
    }
    snake
}

fn last_word(name: &str) -> &str {
    name.rsplit(['.', '_']).next().unwrap_or(name)
}

/// A secret, or the id of one request, user or conversation.
fn is_private(name: &str) -> bool {
    let is_id = is_among("id ids", last_word(name))
        && !name.contains("model_id")
        && !name.contains("deployment_id");
    is_id
        || is_among(SECRET_ENDINGS, last_word(name))
        || name.split('_').any(|word| is_among(SECRET_WORDS, word))
}

/// A schema's keys are the application's own words, so it stays one value.
fn stays_whole(name: &str) -> bool {
    is_among("schema format", last_word(name))
}

fn public_fields(fields: Map<String, Json>) -> Map<String, Json> {
    let mut kept = Map::new();
    for (name, value) in fields {
        let word = snake_case(&name);
        // A number, as `eos_token_id` is, is neither a secret nor a request's id.
        let is_numeric = items(Some(&value))
            .iter()
            .all(|item| item.is_number() || item.is_boolean());
        if value.is_null() || (!is_numeric && (is_among(LEFT_OUT, &word) || is_private(&word))) {
            continue;
        }
        kept.insert(
            name,
            if stays_whole(&word) {
                value
            } else {
                public(value)
            },
        );
    }
    kept
}

fn public(value: Json) -> Json {
    match value {
        Json::Array(items) => items.into_iter().map(public).collect(),
        Json::Object(fields) => public_fields(fields).into(),
        scalar => scalar,
    }
}

fn flatten(prefix: &str, parameters: Map<String, Json>, attributes: &mut Vec<(String, Json)>) {
    for (name, value) in parameters {
        let key = format!("{prefix}.{}", snake_case(&name));
        match value {
            Json::Object(fields) if !stays_whole(&key) && has_only_names(&fields) => {
                flatten(&key, fields, attributes)
            }
            value => attributes.push((key, value)),
        }
    }
}

/// Keys that are data, as those of `logit_bias` are, must not become names of attributes.
fn has_only_names(fields: &Map<String, Json>) -> bool {
    let is_name = |key: &String| {
        key.starts_with(|first: char| first.is_ascii_alphabetic())
            && key
                .chars()
                .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
    };
    !fields.is_empty() && fields.keys().all(is_name)
}
