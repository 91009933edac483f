//! What one proof or experiment has spent, and may still spend.

use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tellwhy_model::Money;
use tellwhy_prove::Proof;

const WHILE_CALLS_END: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Limits {
    pub max_calls: u64,
    pub budget: Option<Money>,
}

/// What is kept of a call, beside its answer.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CallFacts {
    pub is_judge: bool,
    /// `None` if the model has no price.
    pub cost: Option<Money>,
    pub latency_ms: f64,
    pub failure: Option<String>,
}

pub(crate) struct Ledger {
    limits: Limits,
    calls: u64,
    judge_calls: u64,
    failed_calls: u64,
    /// Of the calls that have a price.
    spent: Money,
    has_unpriced: bool,
    /// The calls that are under way, and the most that they may cost.
    open: (u64, Money),
    /// The dearest call so far, of the model and of the judge.
    dearest: [Option<Money>; 2],
}

impl Ledger {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            limits,
            calls: 0,
            judge_calls: 0,
            failed_calls: 0,
            spent: Money::ZERO,
            has_unpriced: false,
            open: (0, Money::ZERO),
            dearest: [None; 2],
        }
    }

    /// Puts money by for one more call, and says how much. `None` if the limits do not allow it now.
    ///
    /// A provider may count more tokens than we estimate, so under a budget the first call of each
    /// kind goes alone, and no later one is taken to cost less than the dearest so far.
    fn open(&mut self, estimate: Money, is_judge: bool) -> Option<Money> {
        let dearest = self.dearest[usize::from(is_judge)];
        let ceiling = estimate.max(dearest.unwrap_or_default());
        let calls = self.open.0 + 1;
        let cost = self.open.1 + ceiling;
        let is_affordable = self.limits.budget.is_none_or(|budget| {
            self.spent + cost <= budget && (dearest.is_some() || !self.has_open_calls())
        });
        if !is_affordable || self.calls.saturating_add(calls) > self.limits.max_calls {
            return None;
        }
        self.open = (calls, cost);
        Some(ceiling)
    }

    fn has_open_calls(&self) -> bool {
        self.open.0 > 0
    }

    pub(crate) fn close(&mut self, ceiling: Money) {
        self.open = (self.open.0 - 1, self.open.1 - ceiling);
    }

    pub(crate) fn add(&mut self, call: &CallFacts) {
        self.calls += 1;
        self.judge_calls += u64::from(call.is_judge);
        self.failed_calls += u64::from(call.failure.is_some());
        self.spent += call.cost.unwrap_or_default();
        let dearest = &mut self.dearest[usize::from(call.is_judge)];
        *dearest = (*dearest).max(Some(call.cost.unwrap_or_default()));
        self.has_unpriced |= call.cost.is_none();
    }

    pub(crate) fn write_into(&self, proof: &mut Proof) {
        proof.calls = self.calls;
        proof.judge_calls = self.judge_calls;
        proof.failed_calls = self.failed_calls;
        proof.cost_usd = Some(self.spent).filter(|_| !self.has_unpriced);
    }
}

/// Waits for room for one more call, and gives the money that is put by for it. Calls that are under way may turn out
/// to cost less than theirs. `None` if the limits are reached.
pub(crate) async fn put_by(
    ledger: &Mutex<Ledger>,
    estimate: Option<Money>,
    is_judge: bool,
) -> Option<Money> {
    loop {
        let (put_by, may_wait) = {
            let mut ledger = ledger.lock();
            (
                ledger.open(estimate.unwrap_or_default(), is_judge),
                ledger.has_open_calls(),
            )
        };
        if put_by.is_some() || !may_wait {
            return put_by;
        }
        tokio::time::sleep(WHILE_CALLS_END).await;
    }
}
