//! Keys such as `llm.input_messages.10.message.role`, back to the tree that they were flattened
//! from.

use serde_json::{Map, Value as Json};
use tellwhy_model::{Attributes, Value};

/// The rest of a longer key stays one name.
const MAX_DEPTH: usize = 12;

/// Indexes only give the order, so a huge one or a gap costs nothing.
pub(crate) fn unflatten(attributes: &Attributes, prefix: &str) -> Option<Json> {
    let mut entries: Vec<_> = attributes.under(prefix).collect();
    (!entries.is_empty()).then(|| tree(&mut entries, 1))
}

/// The keys are sorted, so those of one branch lie together. Of a value and a branch with one name,
/// the value stays.
fn tree(mut entries: &mut [(&str, &Value)], depth: usize) -> Json {
    let mut children = Vec::new();
    while let Some(&(key, value)) = entries.first() {
        let branch = key
            .find('.')
            .filter(|_| depth < MAX_DEPTH)
            .map(|dot| &key[..=dot]);
        let count = branch.map_or(1, |branch| {
            entries
                .iter()
                .take_while(|(key, _)| key.starts_with(branch))
                .count()
        });
        let own;
        (own, entries) = entries.split_at_mut(count);
        children.push(match branch {
            None => (key, value.to_json()),
            Some(branch) => {
                own.iter_mut()
                    .for_each(|(key, _)| *key = &key[branch.len()..]);
                (&branch[..branch.len() - 1], tree(own, depth + 1))
            }
        });
    }
    if children.iter().any(|(name, _)| is_index(name)) {
        list(children)
    } else {
        object(children)
    }
}

fn is_index(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}

fn list(mut children: Vec<(&str, Json)>) -> Json {
    children.retain(|(name, _)| is_index(name));
    children.sort_by_key(|(index, _)| {
        let digits = index.trim_start_matches('0');
        (digits.len(), digits)
    });
    children.dedup_by_key(|(index, _)| *index);
    children.into_iter().map(|(_, child)| child).collect()
}

fn object(children: Vec<(&str, Json)>) -> Json {
    let mut object = Map::with_capacity(children.len());
    for (name, child) in children {
        object.entry(name).or_insert(child);
    }
    object.into()
}
