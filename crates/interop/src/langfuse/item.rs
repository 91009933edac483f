//! A dataset's item.

use std::collections::HashMap;

use serde_json::{Map, Value as Json, json};
use tellwhy_model::UploadReference;

use super::trace_id;
use crate::Row;

/// Our metadata is an object, and theirs may be anything.
const WHOLE_METADATA: &str = "(value)";

/// The fields that it gives, by our names for them.
pub fn item_fields(row: Row) -> Map<String, Json> {
    let given = |name: &str| row.0.get(name).filter(|value| !value.is_null()).cloned();
    let fields = [
        ("id", row.text("id").map(Json::String)),
        ("input", given("input")),
        ("expected", given("expectedOutput")),
        (
            "metadata",
            given("metadata").map(|metadata| {
                if metadata.is_object() {
                    metadata
                } else {
                    json!({ WHOLE_METADATA: metadata })
                }
            }),
        ),
        (
            "trace_id",
            row.text("sourcetraceid").map(|id| json!(trace_id(&id))),
        ),
    ];
    fields
        .into_iter()
        .filter_map(|(name, value)| Some((name.to_owned(), value?)))
        .collect()
}

pub fn item_metadata(ours: Map<String, Json>) -> Json {
    match (ours.len(), ours.get(WHOLE_METADATA)) {
        (0, _) => Json::Null,
        (1, Some(whole)) => whole.clone(),
        _ => ours.into(),
    }
}

/// Each string in the value that refers to an uploaded file, with its JSONPath.
pub fn file_references(value: &mut Json) -> Vec<(String, &mut String)> {
    fn find<'a>(path: String, value: &'a mut Json, found: &mut Vec<(String, &'a mut String)>) {
        match value {
            Json::String(text) => found.extend(
                UploadReference::first_in(text)
                    .is_some()
                    .then_some((path, text)),
            ),
            Json::Array(items) => items
                .iter_mut()
                .enumerate()
                .for_each(|(place, item)| find(format!("{path}[{place}]"), item, found)),
            Json::Object(fields) => fields.iter_mut().for_each(|(name, field)| {
                find(
                    format!("{path}['{}']", name.replace('\'', "\\'")),
                    field,
                    found,
                )
            }),
            _ => {}
        }
    }
    let mut found = Vec::new();
    find("$".into(), value, &mut found);
    found
}

pub fn file_ids(item: &mut Json) -> Vec<String> {
    let each = file_references(item)
        .into_iter()
        .filter_map(|(_, text)| Some(UploadReference::first_in(text)?.id.to_owned()));
    each.collect()
}

/// An image in its input becomes one of the item's images, and any other file stands in its reference's place.
/// `files` has them in base64, by their ids.
pub fn put_files(item: &mut Json, files: &HashMap<String, String>) {
    let mut images: Vec<String> =
        serde_json::from_value(item["images"].clone()).unwrap_or_default();
    for (path, text) in file_references(item) {
        let Some((reference, base64)) = UploadReference::first_in(text)
            .and_then(|reference| Some((reference, files.get(reference.id)?)))
        else {
            continue;
        };
        let url = reference.data_url(base64);
        if !path.starts_with("$['input']") || !reference.media_type.starts_with("image/") {
            *text = text.replace(reference.whole, &url);
        } else if !images.contains(&url) {
            images.push(url);
        }
    }
    if let Some(fields) = item.as_object_mut() {
        fields.insert("images".into(), images.into());
    }
}
