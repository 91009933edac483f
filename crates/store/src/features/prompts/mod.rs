//! The prompts that a team keeps. They are its own configuration, as rubrics are: encrypted, never
//! redacted, and kept until they are deleted.

mod add;
mod labels;
mod references;
mod table;

use serde::{Deserialize, Serialize};
use tellwhy_api::{
    CanaryPrompt, FetchedPrompt, PromptChange, PromptHistory, PromptSummary, PromptVersion,
};
use tellwhy_model::{Role, closest, json};
use tellwhy_prompts::{Definition, Label, PromptExtras};

use self::table::{PromptTable, VersionRow};
use crate::{Error, Reader, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Which<'a> {
    Latest,
    Version(u32),
    Label(&'a str),
}

impl<'a> Which<'a> {
    /// What follows the `@` in `NAME@3` or `NAME@production`.
    pub fn parse(written: &'a str) -> Self {
        match written.trim() {
            "" | "latest" => Self::Latest,
            written => written.parse().map_or(Self::Label(written), Self::Version),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Text {
    definition: Definition,
    message: Option<String>,
    #[serde(default)]
    extras: PromptExtras,
}

impl Reader {
    fn prompt_table(&self) -> PromptTable<'_> {
        PromptTable(&self.pipeline.catalog, self.caller.project)
    }

    pub async fn prompt_list(&self) -> Result<Vec<PromptSummary>> {
        let mut list = Vec::new();
        for VersionRow {
            name,
            version,
            model,
            time,
            ..
        } in self.prompt_table().latest().await?
        {
            let labels = labels::current(&self.prompt_table().moves(&name).await?);
            list.push(PromptSummary {
                name,
                version,
                model,
                time,
                labels,
            });
        }
        Ok(list)
    }

    /// Those of an imported prompt may have gaps.
    pub async fn prompt_numbers(&self, name: &str) -> Result<Vec<i64>> {
        self.prompt_table().numbers(name).await
    }

    /// With its references to other prompts as they were written.
    pub async fn prompt(&self, name: &str, which: Which<'_>) -> Result<PromptVersion> {
        Ok(self.stored_prompt(name, which, None).await?.prompt)
    }

    /// With a session, a label's canary is drawn here.
    async fn stored_prompt(
        &self,
        name: &str,
        which: Which<'_>,
        session: Option<&str>,
    ) -> Result<FetchedPrompt> {
        let name = name.trim();
        let labels = labels::current(&self.prompt_table().moves(name).await?);
        let read = async |wanted: Option<u32>| {
            let row = self
                .prompt_table()
                .versions(name, wanted.unwrap_or(u32::MAX), 1)
                .await?
                .pop();
            match row.filter(|row| wanted.is_none_or(|wanted| wanted == row.version)) {
                Some(row) => self.shown_version(row, &labels).await,
                None => Err(self.no_such_prompt(name, which).await?),
            }
        };
        let (version, canary) = match which {
            Which::Latest => (None, None),
            Which::Version(version) => (Some(version), None),
            Which::Label(wanted) => match (
                labels
                    .iter()
                    .find(|label| label.label == wanted.to_lowercase()),
                session,
            ) {
                (None, _) => return Err(self.no_such_prompt(name, which).await?),
                (Some(label), Some(session)) => (label.version_for(name, session), None),
                (Some(label), None) => (label.version, label.canary),
            },
        };
        let mut fetched = FetchedPrompt {
            prompt: read(version).await?,
            canary: None,
        };
        if let Some(canary) = canary {
            fetched.canary = Some(CanaryPrompt {
                share: canary.share,
                prompt: read(Some(canary.version)).await?,
            });
        }
        Ok(fetched)
    }

    async fn no_such_prompt(&self, name: &str, which: Which<'_>) -> Result<Error> {
        let all = self.prompt_table().latest().await?;
        let like = closest(name, all.iter().map(|row| row.name.as_str()));
        Ok(Error::NotFound(
            match (all.iter().find(|row| row.name == name), which, like) {
                (Some(_), Which::Label(label), _) => {
                    let labels = labels::current(&self.prompt_table().moves(name).await?);
                    match closest(label, labels.iter().map(|known| known.label.as_str())) {
                        Some(like) => {
                            format!("`{name}` has no label `{label}`; did you mean `{like}`?")
                        }
                        None => format!(
                            "`{name}` has no label `{label}`; set it with `tellwhy prompts label {name} {label} VERSION`"
                        ),
                    }
                }
                (Some(latest), ..) => format!("`{name}` has the versions 1 to {}", latest.version),
                (None, _, Some(like)) => {
                    format!("there is no prompt `{name}`; did you mean `{like}`?")
                }
                (None, ..) => format!("there is no prompt `{name}`; `tellwhy prompts` lists them"),
            },
        ))
    }

    async fn shown_version(&self, row: VersionRow, labels: &[Label]) -> Result<PromptVersion> {
        let is_withheld = !self.caller.role.reads_text() && self.caller.role != Role::App;
        let text = if is_withheld {
            None
        } else {
            self.unseal::<Text>(&row.sealed).await?
        };
        let Text {
            definition,
            message,
            extras,
        } = text.unwrap_or(Text {
            definition: Definition {
                model: row.model,
                ..Definition::default()
            },
            message: None,
            extras: PromptExtras::default(),
        });
        let own = labels
            .iter()
            .filter(|label| label.version == Some(row.version));
        Ok(PromptVersion {
            name: row.name,
            version: row.version,
            time: row.time,
            author: row.who,
            message,
            labels: own.map(|label| label.label.clone()).collect(),
            variables: definition.variables().into_iter().collect(),
            is_withheld,
            extras,
            definition,
        })
    }

    pub async fn prompt_history(&self, name: &str, limit: usize) -> Result<PromptHistory> {
        let name = self.prompt(name, Which::Latest).await?.name;
        let mut moves = self.prompt_table().moves(&name).await?;
        let labels = labels::current(&moves);
        moves.sort_by_key(|label| std::cmp::Reverse(label.time));
        let mut all = Vec::new();
        for row in self
            .prompt_table()
            .versions(&name, u32::MAX, limit + 1)
            .await?
        {
            all.push(self.shown_version(row, &labels).await?);
        }
        let versions = all.iter().enumerate().take(limit).map(|(place, prompt)| {
            let before = all.get(place + 1).map(|before| as_text(&before.definition));
            let words = before
                .map(|before| tellwhy_diff::word_difference(&before, &as_text(&prompt.definition)));
            PromptChange {
                prompt: prompt.clone(),
                words: words.unwrap_or_default(),
            }
        });
        Ok(PromptHistory {
            versions: versions.collect(),
            more: all.len() > limit,
            name,
            labels,
            moves,
        })
    }

    pub async fn delete_prompt(&self, name: &str) -> Result<()> {
        let name = self.prompt(name, Which::Latest).await?.name;
        let labels = labels::current(&self.prompt_table().moves(&name).await?);
        if let Some(Label { label, .. }) = labels.first() {
            return Err(Error::Invalid(format!(
                "an application may be fetching `{name}` by its label `{label}`; remove its labels first"
            )));
        }
        self.prompt_table().delete(&name).await?;
        Ok(self
            .pipeline
            .audit(&self.caller, "delete_prompt", name)
            .await?)
    }
}

/// A line for each setting, and then the messages, as two versions are compared.
fn as_text(definition: &Definition) -> String {
    let mut lines = vec![format!("model: {}", definition.model)];
    lines.extend(
        definition
            .parameters
            .iter()
            .map(|(name, value)| format!("{name}: {value}")),
    );
    lines.extend(definition.tools.iter().map(|tool| format!("tool: {tool}")));
    lines.extend(
        definition
            .response_format
            .iter()
            .map(|format| format!("response_format: {format}")),
    );
    lines.extend(
        definition
            .messages
            .iter()
            .map(|message| match &message.placeholder {
                Some(name) => format!("\nthe messages in {name}"),
                None => format!(
                    "\n{}:\n{}",
                    message.role.as_deref().unwrap_or_default(),
                    json::into_text(message.content.clone())
                ),
            }),
    );
    lines.join("\n")
}
