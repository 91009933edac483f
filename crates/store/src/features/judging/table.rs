//! What tellwhy's own calls to models have taken of each day's budget.

use tellwhy_model::Money;
use tellwhy_storage::catalog::{Catalog, ProjectId};

use crate::Result;

pub(crate) fn number<T: TryInto<i64>>(amount: T) -> i64 {
    amount.try_into().unwrap_or(i64::MAX)
}

pub(crate) struct SpendingTable<'a>(pub &'a Catalog);

impl SpendingTable<'_> {
    /// False if a limit does not allow it: that of calls, that of reports if it is one, or that of
    /// dollars.
    pub(crate) async fn spend(
        &self,
        project: ProjectId,
        day: i64,
        cost: Money,
        (calls, reports, budget): (u64, Option<u64>, Money),
    ) -> Result<bool> {
        sqlx::query("INSERT INTO spending VALUES ($1, $2, 0, 0, 0) ON CONFLICT DO NOTHING")
            .bind(project.0)
            .bind(day)
            .execute(self.0.pool())
            .await?;
        let update = sqlx::query(
            "UPDATE spending SET calls = calls + 1, reports = reports + $1, picodollars = picodollars + $2 \
             WHERE project = $3 AND day = $4 AND calls < $5 AND reports < $6 AND picodollars <= $7",
        );
        let update = update
            .bind(i64::from(reports.is_some()))
            .bind(number(cost.0))
            .bind(project.0)
            .bind(day);
        let update = update
            .bind(number(calls))
            .bind(reports.map_or(i64::MAX, number))
            .bind(number(budget.0).saturating_sub(number(cost.0)));
        Ok(update.execute(self.0.pool()).await?.rows_affected() == 1)
    }

    pub(crate) async fn correct_spending(
        &self,
        project: ProjectId,
        day: i64,
        by: Money,
    ) -> Result<()> {
        let update = sqlx::query(
            "UPDATE spending SET picodollars = picodollars + $1 WHERE project = $2 AND day = $3",
        );
        update
            .bind(number(by.0.min(1 << 50)))
            .bind(project.0)
            .bind(day)
            .execute(self.0.pool())
            .await?;
        Ok(())
    }
}
