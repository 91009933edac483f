//! Which side of `x IN (SELECT …)` is held in memory.
//!
//! A hash join holds its left side, and DataFusion puts the outer rows there unless statistics say
//! otherwise. Those may be every span of the store, with all its columns. The subquery has one
//! column.

use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::logical_expr::{Join, JoinType, LogicalPlan};
use datafusion::optimizer::{ApplyOrder, OptimizerConfig, OptimizerRule};

#[derive(Debug)]
pub(super) struct HoldSubquery;

impl OptimizerRule for HoldSubquery {
    fn name(&self) -> &str {
        "hold_subquery"
    }

    fn apply_order(&self) -> Option<ApplyOrder> {
        Some(ApplyOrder::BottomUp)
    }

    fn rewrite(
        &self,
        plan: LogicalPlan,
        _: &dyn OptimizerConfig,
    ) -> Result<Transformed<LogicalPlan>> {
        Ok(match plan {
            LogicalPlan::Join(join) if join.join_type == JoinType::LeftSemi => {
                let on = join
                    .on
                    .into_iter()
                    .map(|(outer, inner)| (inner, outer))
                    .collect();
                let swapped = Join {
                    left: join.right,
                    right: join.left,
                    on,
                    join_type: JoinType::RightSemi,
                    ..join
                };
                Transformed::yes(LogicalPlan::Join(swapped))
            }
            other => Transformed::no(other),
        })
    }
}
