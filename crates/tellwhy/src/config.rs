//! The settings file: defaults for the flags of every command and of `serve`, and the project's own
//! settings.

use std::path::Path;

use anyhow::{Result, bail};
use clap::{Arg, Command};
use serde_json::{Map, Value as Json};
use tellwhy_model::did_you_mean;

const SETTINGS: &str = "settings";

#[derive(Default)]
pub struct Config {
    flags: Map<String, Json>,
    /// Changes to the project's settings, which `serve` makes when it starts.
    pub settings: Option<Json>,
}

impl Config {
    pub fn read(path: &Path, command: &Command) -> Result<Self> {
        let written: Map<String, Json> = crate::files::read_toml(path)?;
        let mut flags: Map<_, _> = written
            .into_iter()
            .map(|(key, value)| (key.to_lowercase().replace('-', "_"), value))
            .collect();
        let settings = flags.remove(SETTINGS);
        let arguments = command.get_arguments().chain(
            command
                .find_subcommand("serve")
                .into_iter()
                .flat_map(Command::get_arguments),
        );
        let known: Vec<_> = arguments
            .map(|argument| argument.get_id().as_str())
            .filter(|id| !["config", "yes"].contains(id))
            .collect();
        if let Some(key) = flags.keys().find(|key| !known.contains(&key.as_str())) {
            let advice = did_you_mean(key, &[&known[..], &[SETTINGS]].concat());
            bail!(
                "{}: there is no key `{key}` (a project's settings go under [{SETTINGS}]); {advice}",
                path.display()
            );
        }
        // A relative path lies beside the file, wherever the command is run.
        for name in ["data", "tls_cert", "tls_key"] {
            if let Some(Json::String(given)) = flags.get_mut(name) {
                *given = path
                    .with_file_name("")
                    .join(&given)
                    .to_string_lossy()
                    .into_owned();
            }
        }
        Ok(Self { flags, settings })
    }

    /// A flag that is typed, or in the environment, still wins.
    pub fn as_defaults(&self, command: Command) -> Command {
        let with_default = |argument: Arg| match self.flags.get(argument.get_id().as_str()) {
            Some(value) => {
                let values = value
                    .as_array()
                    .map_or(std::slice::from_ref(value), Vec::as_slice)
                    .iter()
                    .cloned();
                // A default may be a key, which `--help` must not show.
                let has_value = argument.get_action().takes_values();
                argument.hide_default_value(has_value).default_values(
                    values.map(|value| &*tellwhy_model::json::into_text(value).leak()),
                )
            }
            None => argument,
        };
        command.mut_args(with_default).mut_subcommands(|one| {
            if one.get_name() == "serve" {
                one.mut_args(with_default)
            } else {
                one
            }
        })
    }
}
