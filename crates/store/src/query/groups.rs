//! The traces of each value of a dimension: how many, how good and how dear.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Deserialize;
use tellwhy_api::{Group, GroupScore, Groups};
use tellwhy_model::Condition;

use super::Reader;
use super::bill::{Successes, successes_sql};
use crate::Result;
use crate::engine::{MAX_ROWS, check_rows};

#[derive(Deserialize)]
struct Counted {
    value: Option<String>,
    traces: u64,
    errors: u64,
}

impl Reader {
    /// Unlike the bill, it also has the traces that called no model.
    pub async fn groups(&self, by: &str, filter: &[Condition]) -> Result<Groups> {
        let context = self.context().await?;
        let chosen = self.chosen(&context, filter).await?;
        let grouping = self
            .trace_grouping(&context, by, &chosen.clone().into())
            .await?;
        let traces = grouping
            .added_to(&context, &context.traces(&chosen)?)
            .await?;
        let by = grouping.name.as_str();
        let value = &grouping.sql;
        let sql = format!(
            "SELECT {value} AS value, count(*) AS traces, count(*) FILTER (WHERE error) AS errors FROM {traces} GROUP BY 1 LIMIT {MAX_ROWS} + 1"
        );
        let mut groups = HashMap::new();
        for Counted {
            value,
            traces,
            errors,
        } in context.rows(&sql).await?
        {
            groups.insert(
                value,
                Group {
                    traces,
                    errors,
                    ..Group::default()
                },
            );
        }
        check_rows(groups.len())?;
        let value_of = |value: &serde_json::Value| {
            (!value.is_null()).then(|| tellwhy_model::json::into_text(value.clone()))
        };

        let outcomes = self
            .outcomes(&context, &self.project.success, &chosen, false)
            .await?;
        if outcomes.is_any_known(&context).await? {
            let rows = format!("(SELECT {value} AS group_0, * FROM {traces})");
            let sql = successes_sql(
                &rows,
                "group_0, ",
                "cost_usd",
                "unpriced_calls",
                &outcomes.sql,
            );
            for found in context.rows::<Successes>(&sql).await? {
                let group = groups
                    .entry(found.group.get("group_0").and_then(value_of))
                    .or_default();
                group.known_outcomes = found.known;
                group.success_rate = Some(found.rate());
            }
        }
        for row in self.bill(&[by.to_owned()], filter, &[]).await?.rows {
            // A service that begins no trace has calls all the same.
            let group = groups.entry(row.group.get(by).and_then(value_of));
            group
                .or_insert_with(|| Group {
                    traces: row.traces,
                    ..Group::default()
                })
                .bill = Some(row.clone());
        }
        let mut scores = self.scores(filter, Some(by)).await?;
        for row in scores.scores.into_iter().filter(|row| row.is_current) {
            groups
                .entry(row.group)
                .or_default()
                .scores
                .push(GroupScore {
                    name: row.name,
                    of_sessions: row.of_sessions,
                    mean: row.mean,
                    traces: row.traces,
                });
        }
        scores.versions.retain(|version| version.is_current);

        let mut groups: Vec<_> = groups
            .into_iter()
            .map(|(value, group)| Group { value, ..group })
            .collect();
        groups.sort_by_cached_key(|group| {
            let cost = group.bill.as_ref().and_then(|bill| bill.cost_usd);
            let period = group.value.clone().filter(|_| grouping.is_period());
            (period, Reverse((cost, group.traces)), group.value.clone())
        });
        Ok(Groups {
            by: by.to_owned(),
            groups,
            success: outcomes.definition,
            scores: scores.versions,
        })
    }
}
