//! The day's budget for calls to models, which the judge, change reports and embeddings share.

use tellwhy_model::{JudgeStatus, Judgement, Money, Usage};

use crate::features::judging::table::SpendingTable;
use crate::{Reader, Result};

pub(crate) const DAY: i64 = 86_400_000_000_000;

/// A call's part of the budget, which is taken before it is made.
pub struct Charged {
    day: i64,
    estimate: Money,
}

impl Reader {
    /// A call to the judge's model, as it will be recorded.
    pub fn judge_call(&self, name: &str, usage: Usage) -> Judgement {
        let judge = &self.project.settings.judge;
        let endpoint = self.project.settings.judge_endpoint();
        Judgement {
            time: self.now(),
            status: JudgeStatus::Scored,
            name: name.to_owned(),
            judge_model_id: Some(judge.model.clone()),
            provider: endpoint.provider(),
            host: endpoint.host(),
            usage: Some(usage),
            rubric_id: None,
            weight: None,
            cost: None,
        }
    }

    pub(crate) async fn price(&self, call: &Judgement) -> Result<Option<Money>> {
        Ok(tellwhy_billing::judgement_cost(
            call,
            &*self.prices().await?,
        ))
    }

    /// `None` if the call would go over the day's budget.
    pub async fn charge(&self, expected: &Judgement, is_report: bool) -> Result<Option<Charged>> {
        let settings = &self.project.settings;
        let charged = Charged {
            day: self.now().0 / DAY,
            estimate: self.price(expected).await?.unwrap_or_default(),
        };
        let limits = (
            settings.judge.daily_calls,
            is_report.then_some(settings.reports.daily_calls),
            Money::about(settings.judge.daily_usd),
        );
        Ok(SpendingTable(&self.pipeline.catalog)
            .spend(self.caller.project, charged.day, charged.estimate, limits)
            .await?
            .then_some(charged))
    }

    /// Puts what the call did cost in the place of its estimate, and gives that.
    pub async fn settle_charge(
        &self,
        Charged { day, estimate }: Charged,
        made: &Judgement,
    ) -> Result<Option<Money>> {
        let cost = self.price(made).await?;
        SpendingTable(&self.pipeline.catalog)
            .correct_spending(
                self.caller.project,
                day,
                cost.unwrap_or_default() - estimate,
            )
            .await?;
        Ok(cost)
    }
}
