//! A tool's recorded schema, as a function.

use serde_json::{Value as Json, json};
use tellwhy_model::json;
use tellwhy_providers::Tool;

/// `None` for a tool that the provider would run itself, such as a web search.
pub(crate) fn tool(recorded: &tellwhy_settle::Part) -> Option<Tool> {
    let written = json::parse(&recorded.text)?;
    let function = written
        .get("function")
        .filter(|function| function.is_object());
    let function = function.unwrap_or(&written);
    let kind = written["type"]
        .as_str()
        .unwrap_or("function")
        .to_lowercase();
    if ![
        "function",
        "functiontool",
        "function_tool",
        "custom",
        "object",
    ]
    .contains(&kind.as_str())
    {
        return None;
    }
    let schema = [
        "parameters",
        "input_schema",
        "inputSchema",
        "parameters_json_schema",
        "parametersJsonSchema",
    ]
    .iter()
    .find_map(|name| function.get(name).filter(|schema| !schema.is_null()));
    let schema = schema.map(|schema| {
        schema
            .as_str()
            .and_then(json::parse)
            .unwrap_or_else(|| schema.clone())
    });
    let own_schema = || Some(written.clone()).filter(|_| kind == "object");
    let mut parameters = schema
        .or_else(own_schema)
        .unwrap_or_else(|| json!({ "type": "object", "properties": {} }));
    lower_types(&mut parameters);
    Some(Tool {
        name: function["name"]
            .as_str()
            .or(function["title"].as_str())?
            .to_owned(),
        description: function["description"].as_str().map(str::to_owned),
        parameters,
        strict: function["strict"].as_bool(),
    })
}

/// Gemini's own schemas write `STRING` for JSON Schema's `string`.
pub(super) fn lower_types(schema: &mut Json) {
    match schema {
        Json::Array(items) => items.iter_mut().for_each(lower_types),
        Json::Object(fields) => {
            for (name, value) in fields {
                match value {
                    Json::String(kind) if name == "type" => kind.make_ascii_lowercase(),
                    _ if ["const", "default", "enum", "examples"].contains(&name.as_str()) => {}
                    other => lower_types(other),
                }
            }
        }
        _ => {}
    }
}
