//! Whether the judge's calls are failing. Any server's judge writes it, and the alerts read it.

use tellwhy_api::JudgeFailure;

use crate::{Reader, Result};

const SETTING: &str = "judge_failure";

impl Reader {
    /// `None` if its latest calls gave a score, or there is no judge.
    pub async fn judge_failure(&self) -> Result<Option<JudgeFailure>> {
        let kept = self
            .pipeline
            .catalog
            .setting(self.caller.project, SETTING)
            .await?;
        let kept = kept.filter(|_| !self.settings().judge.model.is_empty());
        Ok(kept.as_deref().map(serde_json::from_str).transpose()?)
    }

    pub async fn note_judge_success(&self) -> Result<()> {
        let catalog = &self.pipeline.catalog;
        if catalog
            .setting(self.caller.project, SETTING)
            .await?
            .is_some()
        {
            catalog
                .set_setting(self.caller.project, SETTING, None)
                .await?;
        }
        Ok(())
    }

    /// `cause` is kept in the clear, so it must not quote the provider.
    pub async fn note_judge_failures(&self, calls: u64, cause: String) -> Result<()> {
        let earlier = self.judge_failure().await?;
        let failure = JudgeFailure {
            since: earlier.as_ref().map_or(self.now(), |earlier| earlier.since),
            calls: calls + earlier.map_or(0, |earlier| earlier.calls),
            cause,
        };
        let json = serde_json::to_string(&failure)?;
        Ok(self
            .pipeline
            .catalog
            .set_setting(self.caller.project, SETTING, Some(&json))
            .await?)
    }
}
