//! The tools. Each is a command, and its parameters are some of that command's own.

use anyhow::{Context, Result, anyhow, bail};
use clap::{ArgAction, FromArgMatches, Subcommand};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value as Json, json};
use tellwhy_model::did_you_mean;

use crate::commands::Question;

/// Which part of a long reply is wanted. Every tool takes it.
pub(super) const PAGE: &str = "page";

/// These call models, at the project's cost. Without `yes` they only give an estimate.
const SPENDING: [&str; 2] = ["prove", "run_experiment"];
const WRITING: [&str; 1] = ["add_to_dataset"];

struct Offer {
    name: &'static str,
    purpose: &'static str,
    command: &'static str,
    /// By their long flags, or else their ids. Those before `required` must be given.
    parameters: &'static [&'static str],
    required: usize,
}

#[rustfmt::skip]
const OFFERS: &[Offer] = &[
    Offer { name: "diagnose", command: "diagnose", parameters: &["baseline", "candidate", "where", "full"], required: 0,
        purpose: "Start here when quality, cost, latency or errors moved. Tells what changed between two cohorts, with intervals, and ranks the causes. With no arguments it compares the two latest releases." },
    Offer { name: "prove", command: "prove", parameters: &["baseline", "candidate", "where", "score", "max_calls", "budget_usd", "yes"], required: 0,
        purpose: "For when `diagnose` cannot choose among several changes. Replays recorded calls with one change undone, and names the cause. Without `yes` it only gives the suspects and the cost. Give `yes` only once your user has agreed to that cost." },
    Offer { name: "search_traces", command: "traces", parameters: &["where", "search", "sort", "by", "limit"], required: 0,
        purpose: "Lists traces, newest first, by filter or by text in their prompts and answers. With `by`, such as `user_id`, sums them up for each value." },
    Offer { name: "read_trace", command: "trace", parameters: &["id", "full"], required: 1,
        purpose: "Shows one trace: its span tree, messages, retrieved documents, tokens, cost and scores." },
    Offer { name: "diff_traces", command: "diff", parameters: &["traces"], required: 1,
        purpose: "Shows what differs between the prompts, context and settings of two traces." },
    Offer { name: "diff_cohorts", command: "diff", parameters: &["baseline", "candidate", "where"], required: 2,
        purpose: "Shows what differs between the prompts, context and settings of two cohorts, such as releases." },
    Offer { name: "templates", command: "templates", parameters: &["where", "full"], required: 0,
        purpose: "Shows each prompt template, inferred from traffic if need be, and what each version changed." },
    Offer { name: "prompts", command: "prompts", parameters: &[], required: 0,
        purpose: "Lists the prompts that are kept here, with their labels." },
    Offer { name: "read_prompt", command: "prompts show", parameters: &["name", "label"], required: 1,
        purpose: "Shows one version of a prompt: its model, parameters and messages." },
    Offer { name: "datasets", command: "datasets", parameters: &[], required: 0,
        purpose: "Lists the datasets." },
    Offer { name: "read_dataset", command: "datasets show", parameters: &["name", "split", "offset", "limit"], required: 1,
        purpose: "Shows a dataset's items." },
    Offer { name: "add_to_dataset", command: "datasets add", parameters: &["name", "proof", "where", "trace", "input", "expected", "split", "limit"], required: 1,
        purpose: "Adds items to a dataset, which may be new: a proof's failing traces, those of a filter, named traces, or one input." },
    Offer { name: "experiments", command: "experiments", parameters: &["dataset", "limit"], required: 0,
        purpose: "Lists the experiments, with their mean scores." },
    Offer { name: "run_experiment", command: "experiments run", parameters: &["name", "dataset", "prompt", "model", "score", "repeat", "split", "first", "budget_usd", "yes"], required: 3,
        purpose: "Runs a prompt on a dataset, and scores the answers. Without `yes` it only gives the cost. Give `yes` only once your user has agreed to that cost." },
    Offer { name: "read_experiment", command: "experiments show", parameters: &["name", "limit"], required: 1,
        purpose: "Shows an experiment's means, and its worst items with their answers." },
    Offer { name: "compare_experiments", command: "experiments compare", parameters: &["baseline", "candidate", "score", "limit"], required: 2,
        purpose: "Tells whether the candidate is better than the baseline, with intervals, and shows the items that got worse." },
    Offer { name: "bill", command: "bill", parameters: &["by", "where", "success"], required: 0,
        purpose: "Gives cost, tokens and cost per success, grouped as asked." },
    Offer { name: "scores", command: "scores", parameters: &["by", "where"], required: 0,
        purpose: "Gives the mean of each quality score." },
    Offer { name: "sessions", command: "sessions", parameters: &["where", "limit"], required: 0,
        purpose: "Lists sessions, the latest first, with their cost and their own scores." },
    Offer { name: "alerts", command: "alerts", parameters: &["limit"], required: 0,
        purpose: "Lists the alerts that the server has raised, the open ones first." },
    Offer { name: "sql", command: "sql", parameters: &["query", "limit"], required: 1,
        purpose: "Runs read-only SQL (DataFusion's dialect) over `traces`, `spans`, `scores` and `judgements`, which hold no text. `DESCRIBE traces` lists the columns." },
];

/// An agent has no use for 100,000 rows.
const SQL_ROWS: &str = "--limit=200";

fn commands() -> clap::Command {
    Question::augment_subcommands(clap::Command::new("tellwhy").no_binary_name(true))
}

impl Offer {
    fn arguments(&self) -> Vec<(&'static str, clap::Arg)> {
        let commands = commands();
        let named = |name: &str| {
            let mut words = self.command.split(' ');
            let mut all = words
                .try_fold(&commands, clap::Command::find_subcommand)?
                .get_arguments();
            all.find(|argument| {
                argument
                    .get_long()
                    .unwrap_or(argument.get_id().as_str())
                    .replace('-', "_")
                    == name
            })
            .cloned()
        };
        self.parameters
            .iter()
            .filter_map(|name| Some((*name, named(name)?)))
            .collect()
    }

    fn tool(&self) -> Tool {
        let each = self.arguments().into_iter().map(|(name, argument)| {
            let mut schema = match argument.get_action() {
                ArgAction::SetTrue => json!({ "type": "boolean" }),
                _ if name == "budget_usd" => json!({ "type": "number", "minimum": 0 }),
                _ if ["limit", "max_calls", "offset", "repeat", "first"].contains(&name) => {
                    json!({ "type": "integer", "minimum": 0 })
                }
                action if matches!(action, ArgAction::Append) || name == "traces" => {
                    json!({ "type": "array", "items": { "type": "string" } })
                }
                _ => json!({ "type": "string" }),
            };
            let help = argument
                .get_help()
                .map(ToString::to_string)
                .unwrap_or_default();
            schema["description"] = if name == "query" {
                "One statement".into()
            } else {
                help.into()
            };
            (name, schema)
        });
        let page = json!({ "type": "integer", "minimum": 1, "description": "Which part of a long reply to give" });
        let properties: Json = each.chain([(PAGE, page)]).collect();
        let schema = [
            ("type", json!("object")),
            ("properties", properties),
            ("required", json!(self.parameters[..self.required])),
        ];
        let schema: JsonObject = schema
            .into_iter()
            .map(|(key, value)| (key.to_owned(), value))
            .collect();
        Tool::new(self.name, self.purpose, schema).annotate(
            ToolAnnotations::new()
                .read_only(!SPENDING.contains(&self.name) && !WRITING.contains(&self.name))
                .destructive(false)
                .open_world(SPENDING.contains(&self.name)),
        )
    }
}

pub(super) fn all() -> Vec<Tool> {
    OFFERS.iter().map(Offer::tool).collect()
}

pub(super) fn question(tool: &str, given: &JsonObject) -> Result<Question> {
    let offer = OFFERS
        .iter()
        .find(|offer| offer.name == tool)
        .with_context(|| format!("there is no tool `{tool}`"))?;
    if let Some(name) = given
        .keys()
        .find(|name| *name != PAGE && !offer.parameters.contains(&name.as_str()))
    {
        bail!(
            "`{tool}` has no parameter `{name}`; {}",
            did_you_mean(name, offer.parameters)
        );
    }
    let mut flags: Vec<_> = offer.command.split(' ').map(str::to_owned).collect();
    let mut positional = vec!["--".to_owned()];
    for (place, (name, argument)) in offer.arguments().into_iter().enumerate() {
        let values = match given.get(name).unwrap_or(&Json::Null) {
            Json::Null if place < offer.required => bail!("`{tool}` needs `{name}`"),
            Json::Null if (tool, name) == ("sql", "limit") => {
                flags.push(SQL_ROWS.into());
                continue;
            }
            Json::Null | Json::Bool(false) => continue,
            Json::Array(values) => values.as_slice(),
            one => std::slice::from_ref(one),
        };
        for value in values.iter().cloned().map(tellwhy_model::json::into_text) {
            match argument.get_long() {
                Some(flag)
                    if matches!(argument.get_action(), ArgAction::SetTrue) && value == "true" =>
                {
                    flags.push(format!("--{flag}"))
                }
                Some(flag) => flags.push(format!("--{flag}={value}")),
                // To a command it means standard input, which is the agent's line to us.
                None if value == "-" => bail!("`{name}` cannot be `-`"),
                None => positional.push(value),
            }
        }
    }
    // There is no terminal at which to ask.
    if SPENDING.contains(&tool) && !flags.iter().any(|flag| flag == "--yes") {
        flags.push("--dry-run".into());
    }
    let parsed = commands()
        .try_get_matches_from([flags, positional].concat())
        .and_then(|matches| Question::from_arg_matches(&matches));
    parsed.map_err(|fault| {
        anyhow!(
            "{}",
            fault
                .to_string()
                .split("\n\n")
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ")
        )
    })
}
