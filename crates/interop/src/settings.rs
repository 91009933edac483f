//! The settings beside another tool's prompt.

use serde_json::{Map, Value as Json};
use tellwhy_prompts::Definition;

/// Moves into the definition each setting that is one of ours and has a value that we take. The others stay.
pub(crate) fn take_known(definition: &mut Definition, settings: &mut Map<String, Json>) {
    settings.retain(|name, value| {
        let mut with = Definition::default();
        match (name.as_str(), value.clone()) {
            ("model", Json::String(model)) if !model.is_empty() => {
                definition.model = model;
                return false;
            }
            (_, Json::Null) => return true,
            ("tools", Json::Array(tools)) if !tools.is_empty() => with.tools = tools,
            ("response_format", format) => with.response_format = Some(format),
            (_, value) => _ = with.parameters.insert(name.clone(), value),
        }
        if with.check_form().is_err() {
            return true;
        }
        definition.parameters.append(&mut with.parameters);
        definition.tools.append(&mut with.tools);
        definition.response_format = with.response_format.or(definition.response_format.take());
        false
    });
}
