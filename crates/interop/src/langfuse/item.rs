//! A dataset's item.

use serde_json::{Map, Value as Json, json};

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
