//! The day's budget for replays.

use tellwhy_model::Money;

use crate::features::judging::budget::DAY;
use crate::features::judging::table::number;
use crate::{Reader, Result};

/// A call's part of the budget, which is taken before it is made.
pub struct Reserved {
    day: i64,
    estimate: Money,
    is_for_alert: bool,
}

impl Reader {
    /// `None` if the call would go over a budget of the day.
    pub async fn reserve_replay(
        &self,
        estimate: Money,
        is_for_alert: bool,
    ) -> Result<Option<Reserved>> {
        let settings = &self.project.settings.replay;
        let pool = self.pipeline.catalog.pool();
        let day = self.now().0 / DAY;
        let insert = sqlx::query(
            "INSERT INTO replay_spending VALUES ($1, $2, 0, 0, 0) ON CONFLICT DO NOTHING",
        );
        insert
            .bind(self.caller.project.0)
            .bind(day)
            .execute(pool)
            .await?;

        let cost = number(estimate.0);
        let room = |dollars: f64| number(Money::about(dollars).0).saturating_sub(cost);
        let room_for_alerts = match is_for_alert {
            true => settings.alerts_daily_usd.map_or(-1, room),
            false => i64::MAX,
        };
        let update = sqlx::query(
            "UPDATE replay_spending SET calls = calls + 1, picodollars = picodollars + $1, alert_picodollars = alert_picodollars + $2 \
             WHERE project = $3 AND day = $4 AND calls < $5 AND picodollars <= $6 AND alert_picodollars <= $7",
        );
        let update = update
            .bind(cost)
            .bind(cost * i64::from(is_for_alert))
            .bind(self.caller.project.0)
            .bind(day)
            .bind(number(settings.daily_calls))
            .bind(room(settings.daily_usd))
            .bind(room_for_alerts);
        let is_allowed = update.execute(pool).await?.rows_affected() == 1;
        Ok(is_allowed.then_some(Reserved {
            day,
            estimate,
            is_for_alert,
        }))
    }

    /// Puts what the call did cost in the place of its estimate.
    pub async fn settle_replay(&self, reserved: Reserved, cost: Money) -> Result<()> {
        let more = number((cost - reserved.estimate).0.min(1 << 50));
        let update = sqlx::query(
            "UPDATE replay_spending SET picodollars = picodollars + $1, alert_picodollars = alert_picodollars + $2 WHERE project = $3 AND day = $4",
        );
        let update = update
            .bind(more)
            .bind(more * i64::from(reserved.is_for_alert));
        update
            .bind(self.caller.project.0)
            .bind(reserved.day)
            .execute(self.pipeline.catalog.pool())
            .await?;
        Ok(())
    }
}
