//! The SQL of a bill's sums.

use tellwhy_model::Source;
use tellwhy_storage::tables::share_columns;

use crate::engine::{MAX_ROWS, View, quote};
use crate::query::grouping::{Grouping, Level};
use crate::query::spending::Calls;

/// The billed traces, their billed spans, or those spans' shares of one source.
pub(super) struct Part {
    rows: String,
    /// Each with a comma after it.
    keys: String,
    cost: String,
    /// How many calls with no price a row has.
    unpriced: &'static str,
    sums: String,
}

impl Part {
    /// Their rows together are the bill's.
    pub(super) fn all(groups: &[Grouping], chosen: &Calls) -> Vec<Self> {
        let has = |level| groups.iter().any(|group| group.level == level);
        let tokens = ["input", "cache_read", "cache_write", "output", "reasoning"]
            .map(|kind| format!("coalesce(sum({kind}_tokens), 0) AS {kind}_tokens"))
            .join(", ");
        if has(Level::Source) {
            Source::ALL
                .iter()
                .map(|source| Self::of_source(groups, chosen, *source))
                .collect()
        } else if has(Level::Span) || !chosen.are_whole_traces {
            vec![Self::of_spans(
                groups,
                None,
                &chosen.spans,
                "cost_usd",
                &tokens,
            )]
        } else {
            vec![Self::of_traces(groups, &chosen.traces, &tokens)]
        }
    }

    /// A trace's row has its spans' sums already, which saves reading them.
    fn of_traces(groups: &[Grouping], traces: &View, tokens: &str) -> Self {
        let calls = [
            "model_calls",
            "unpriced_calls",
            "estimated_calls",
            "incomplete_calls",
            "upper_bound_calls",
        ]
        .map(|name| format!("coalesce(sum({name}), 0) AS {name}"));
        let sums = format!(
            "{tokens}, count(*) AS traces, {}, coalesce(sum(wasted_usd), 0) AS wasted_usd",
            calls.join(", ")
        );
        Self::new(
            groups,
            None,
            &format!("{traces} WHERE wasted_usd IS NOT NULL"),
            "cost_usd",
            "unpriced_calls",
            sums,
        )
    }

    fn of_source(groups: &[Grouping], chosen: &Calls, source: Source) -> Self {
        let (tokens, cost) = share_columns(source);
        let side = if source == Source::Answer {
            "output"
        } else {
            "input"
        };
        let spans = format!(
            "(SELECT * FROM {} WHERE {tokens} IS NOT NULL)",
            chosen.spans
        );
        Self::of_spans(
            groups,
            Some(source),
            spans,
            &cost,
            &format!("sum({tokens}) AS {side}_tokens"),
        )
    }

    fn of_spans(
        groups: &[Grouping],
        source: Option<Source>,
        spans: impl std::fmt::Display,
        cost: &str,
        tokens: &str,
    ) -> Self {
        let sums = format!(
            "{tokens}, count(DISTINCT seq) AS traces, count(*) FILTER (WHERE model_call) AS model_calls, \
             count(*) FILTER (WHERE cost_basis = 'unpriced') AS unpriced_calls, count(*) FILTER (WHERE estimated) AS estimated_calls, \
             count(*) FILTER (WHERE incomplete) AS incomplete_calls, count(*) FILTER (WHERE upper_bound) AS upper_bound_calls, \
             coalesce(sum({cost}) FILTER (WHERE wasted), 0) AS wasted_usd"
        );
        Self::new(
            groups,
            source,
            &format!("{spans} WHERE cost_basis IS NOT NULL"),
            cost,
            "CAST(cost_basis = 'unpriced' AS INT)",
            sums,
        )
    }

    fn new(
        groups: &[Grouping],
        source: Option<Source>,
        from: &str,
        cost: &str,
        unpriced: &'static str,
        sums: String,
    ) -> Self {
        let expression = |group: &Grouping| {
            source
                .filter(|_| group.level == Level::Source)
                .map_or(group.sql.clone(), |source| quote(source.name()))
        };
        let selected: String = groups
            .iter()
            .enumerate()
            .map(|(number, group)| format!("{} AS group_{number}, ", expression(group)))
            .collect();
        let keys = (0..groups.len())
            .map(|number| format!("group_{number}, "))
            .collect();
        Self {
            rows: format!("(SELECT {selected} * FROM {from})"),
            keys,
            cost: cost.to_owned(),
            unpriced,
            sums,
        }
    }

    fn grouped(&self) -> String {
        let group_by = self
            .keys
            .strip_suffix(", ")
            .map(|keys| format!("GROUP BY {keys}"))
            .unwrap_or_default();
        format!("{group_by} LIMIT {}", MAX_ROWS + 1)
    }

    pub(super) fn sums(&self) -> String {
        let Self {
            rows,
            keys,
            cost,
            sums,
            ..
        } = self;
        format!(
            "SELECT {keys} sum({cost}) AS cost_usd, {sums} FROM {rows} {}",
            self.grouped()
        )
    }

    pub(super) fn successes(&self, outcomes: &str) -> String {
        super::successes_sql(&self.rows, &self.keys, &self.cost, self.unpriced, outcomes)
    }
}
