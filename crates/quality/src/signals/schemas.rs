//! JSON Schemas, compiled once. They come with traces, so one must not be able to hold up settling.

use std::sync::Arc;

use jsonschema::{PatternOptions, Validator};
use parking_lot::Mutex;
use serde_json::Value as Json;

const MAX_CACHED: usize = 512;
/// With every reference written out. References can double a schema at each step.
const MAX_NODES: usize = 50_000;
const MAX_DEPTH: usize = 200;

#[derive(Debug, Default)]
pub(super) struct Schemas(Mutex<foldhash::HashMap<tellwhy_model::Digest, Option<Arc<Validator>>>>);

impl Schemas {
    /// `None` if the schema cannot be used.
    pub(super) fn accepts(&self, schema: &Json, value: &Json) -> Option<bool> {
        let key = tellwhy_model::sha256(schema.to_string().as_bytes());
        let mut cache = self.0.lock();
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        let validator = cache
            .entry(key)
            .or_insert_with(|| compile(schema).ok().map(Arc::new))
            .clone();
        drop(cache);
        let validator = validator?;
        // What redaction replaced may well have been valid.
        Some(
            validator.is_valid(value)
                || validator
                    .iter_errors(value)
                    .all(|fault| fault.instance().as_str().is_some_and(super::is_redacted)),
        )
    }
}

pub(super) fn compile(schema: &Json) -> Result<Validator, String> {
    if !fits(schema, schema, &mut Vec::new(), 0, &mut MAX_NODES.clone()) {
        return Err(format!(
            "with its references it has over {MAX_NODES} parts, or is over {MAX_DEPTH} deep"
        ));
    }
    let mut schema = schema.clone();
    from_open_api(&mut schema);
    jsonschema::options()
        .with_pattern_options(PatternOptions::regex())
        .build(&schema)
        .map_err(|fault| fault.to_string())
}

fn fits<'a>(
    root: &'a Json,
    node: &'a Json,
    open: &mut Vec<&'a str>,
    depth: usize,
    budget: &mut usize,
) -> bool {
    if *budget == 0 || depth > MAX_DEPTH {
        return false;
    }
    *budget -= 1;
    if let Some(pointer) = node["$ref"]
        .as_str()
        .filter(|pointer| !open.contains(pointer))
    {
        let Some(target) = pointer
            .strip_prefix('#')
            .and_then(|pointer| root.pointer(pointer))
        else {
            return false;
        };
        open.push(pointer);
        let does_fit = fits(root, target, open, depth + 1, budget);
        open.pop();
        if !does_fit {
            return false;
        }
    }
    let fields = node
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| !matches!(name.as_str(), "$defs" | "definitions"));
    fields
        .map(|(_, value)| value)
        .chain(node.as_array().into_iter().flatten())
        .all(|child| fits(root, child, open, depth + 1, budget))
}

/// Gemini's schemas have their types in capitals, and say `nullable`.
fn from_open_api(node: &mut Json) {
    match node {
        Json::Object(fields) => {
            if let Some(Json::String(name)) = fields.get("type") {
                let name = name.to_lowercase();
                let is_nullable = fields.get("nullable") == Some(&Json::Bool(true));
                fields["type"] = if is_nullable {
                    vec![name.as_str(), "null"].into()
                } else {
                    name.into()
                };
            }
            let is_data = |name: &str| matches!(name, "const" | "enum" | "default" | "examples");
            fields
                .iter_mut()
                .filter(|(name, _)| !is_data(name))
                .for_each(|(_, value)| from_open_api(value));
        }
        Json::Array(items) => items.iter_mut().for_each(from_open_api),
        _ => {}
    }
}
