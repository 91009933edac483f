//! Whether tools are called as their schemas say, and not over and over.

use serde_json::Value as Json;
use tellwhy_model::{Block, BlockKind, Span, SpanKind};

use super::{Attempt, Reading, share};

/// The same call twice may be a retry.
const LOOP: usize = 3;

pub(super) fn extract(reading: &mut Reading, attempts: &[Attempt]) {
    let mut made = Vec::new();
    for Attempt { index, span, .. } in attempts {
        let calls: Vec<_> = span
            .output
            .iter()
            .filter(|block| block.kind == BlockKind::ToolCall)
            .collect();
        if !calls.is_empty() {
            validity(reading, *index, span, &calls);
            made.push((
                *index,
                calls
                    .into_iter()
                    .map(|call| {
                        (
                            &span.scope,
                            call.name.as_ref(),
                            call.text.hash,
                            call.text.piece,
                        )
                    })
                    .collect(),
            ));
        }
    }
    if made.is_empty() {
        let tools = reading
            .trace
            .spans
            .iter()
            .enumerate()
            .filter(|(_, span)| span.kind == SpanKind::Tool);
        made.extend(tools.filter_map(|(index, span)| {
            let arguments = span.input.first()?;
            Some((
                index,
                vec![(
                    &span.scope,
                    span.actor.as_ref().or(Some(&span.name)),
                    arguments.message_hash.unwrap_or(arguments.text.hash),
                    arguments.text.piece,
                )],
            ))
        }));
    }
    // Counted for each library, since two may report one call.
    let mut counts = foldhash::HashMap::default();
    for (index, calls) in made {
        let calls: Vec<_> = calls;
        // Two calls for two addresses look alike once they are redacted.
        let comparable = calls
            .into_iter()
            .filter(|(.., arguments)| !super::is_redacted((reading.texts)(*arguments)));
        let most = comparable
            .map(|(scope, tool, arguments, _)| {
                *counts
                    .entry((scope, tool, arguments))
                    .and_modify(|count| *count += 1)
                    .or_insert(1)
            })
            .max();
        reading.add(index, "tool_loop", most >= Some(LOOP));
    }
}

fn validity(reading: &mut Reading, index: usize, span: &Span, calls: &[&Block]) {
    let offered = span
        .input
        .iter()
        .filter(|block| block.kind == BlockKind::ToolSchema);
    let offered: foldhash::HashMap<_, _> =
        offered.map(|tool| (&tool.name, tool.text.piece)).collect();
    if offered.is_empty() {
        return;
    }
    let mut schemas = foldhash::HashMap::default();
    let faults = calls.iter().filter_map(|call| {
        let Some(&tool) = offered.get(&call.name) else {
            return Some("unknown_tool");
        };
        let schema = schemas
            .entry(tool)
            .or_insert_with(|| parameters((reading.texts)(tool)))
            .as_ref()?;
        let arguments = Some((reading.texts)(call.text.piece))
            .filter(|text| !text.is_empty())
            .unwrap_or("{}");
        match serde_json::from_str(arguments) {
            Ok(arguments) => {
                (!reading.signals.schemas.accepts(schema, &arguments)?).then_some("against_schema")
            }
            Err(_) => Some("not_json"),
        }
    });
    let faults: Vec<_> = faults.collect();
    reading.add_with(
        index,
        "tool_call_valid",
        1.0 - share(faults.len(), calls.len()),
        faults.first().copied(),
    );
}

/// A tool that has none takes any input.
fn parameters(tool: &str) -> Option<Json> {
    let tool: Json = serde_json::from_str(tool).ok()?;
    let function = tool.get("function").unwrap_or(&tool);
    let names = [
        "parameters",
        "input_schema",
        "inputSchema",
        "parameters_json_schema",
        "params_json_schema",
    ];
    let schema = names
        .iter()
        .find_map(|name| function.get(name).filter(|schema| !schema.is_null()));
    match schema.or(function.get("properties").and(Some(function)))? {
        Json::String(written) => serde_json::from_str(written).ok(),
        schema => Some(schema.clone()),
    }
}
