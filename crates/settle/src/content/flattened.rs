//! Keys such as `llm.input_messages.10.message.role`, back to the tree that they were flattened from.

use serde_json::{Map, Value as Json};
use tellwhy_model::Attributes;

/// The rest of a longer key stays one name.
const MAX_DEPTH: usize = 12;

/// Indexes only give the order, so a huge one or a gap costs nothing.
pub(crate) fn unflatten(attributes: &Attributes, prefix: &str) -> Option<Json> {
    let mut tree = Map::new();
    for (rest, value) in attributes.under(prefix) {
        let mut path: Vec<&str> = rest.splitn(MAX_DEPTH, '.').collect();
        let leaf = path.pop()?;
        let branch = path.into_iter().try_fold(&mut tree, |branch, name| {
            branch.entry(name).or_insert_with(|| Map::new().into()).as_object_mut()
        });
        if let Some(branch) = branch {
            branch.insert(leaf.to_owned(), value.to_json());
        }
    }
    (!tree.is_empty()).then(|| with_lists(tree.into()))
}

fn with_lists(node: Json) -> Json {
    let Json::Object(object) = node else { return node };
    let is_index = |key: &str| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_digit());
    if !object.keys().any(|key| is_index(key)) {
        return object.into_iter().map(|(key, child)| (key, with_lists(child))).collect();
    }
    let mut items: Vec<_> = object.into_iter().filter(|(key, _)| is_index(key)).collect();
    items.sort_by_cached_key(|(index, _)| {
        let digits = index.trim_start_matches('0');
        (digits.len(), digits.to_owned())
    });
    items.into_iter().map(|(_, child)| with_lists(child)).collect()
}
