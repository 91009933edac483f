//! A prompt as it is used: with the text of each prompt that it refers to.

use tellwhy_api::{FetchedPrompt, PromptVersion};
use tellwhy_prompts::Reference;

use super::Which;
use crate::{Error, Reader, Result};

/// A prompt that refers to itself reaches this too.
const MOST_REFERENCES: usize = 100;
const MOST_BYTES: usize = 1 << 20;

impl Reader {
    /// With a session, a label's canary is drawn here.
    pub async fn fetch_prompt(
        &self,
        name: &str,
        which: Which<'_>,
        session: Option<&str>,
    ) -> Result<FetchedPrompt> {
        let mut fetched = self.stored_prompt(name, which, session).await?;
        self.expand(&mut fetched.prompt).await?;
        if let Some(canary) = &mut fetched.canary {
            self.expand(&mut canary.prompt).await?;
        }
        Ok(fetched)
    }

    async fn expand(&self, prompt: &mut PromptVersion) -> Result<()> {
        let at_fault = |fault: String| {
            Error::Invalid(format!(
                "`{}@{}` refers to another prompt, but {fault}",
                prompt.name, prompt.version
            ))
        };
        let (mut references, mut bytes) = (0, 0);
        let messages = prompt.definition.messages.iter_mut();
        for text in messages
            .flat_map(|message| message.templates())
            .collect::<Vec<_>>()
        {
            while let Some(Reference { place, name, which }) = Reference::first_in(text) {
                let other = match self.prompt(name, Which::parse(which)).await {
                    Err(Error::NotFound(fault)) => return Err(at_fault(fault)),
                    other => other?.definition.messages,
                };
                let other = other
                    .first()
                    .filter(|_| other.len() == 1)
                    .and_then(|only| only.content.as_str());
                let other =
                    other.ok_or_else(|| at_fault(format!("`{name}` is more than one text")))?;
                (references, bytes) = (references + 1, bytes + other.len());
                if references > MOST_REFERENCES || bytes > MOST_BYTES {
                    return Err(at_fault(format!(
                        "its references go in a circle, or come to over {MOST_REFERENCES} or 1 MiB"
                    )));
                }
                text.replace_range(place, other);
            }
        }
        if references > 0 {
            prompt.variables = prompt.definition.variables().into_iter().collect();
        }
        Ok(())
    }
}
