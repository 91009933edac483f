//! What stored traces were billed. A late span or a twin has them billed again, and must not give
//! them today's prices.

use std::collections::HashMap;

use tellwhy_model::{Charge, CostBasis, Money, SpanId, Time, Trace, TraceId};

/// The default knows of nothing, so all is priced anew.
#[derive(Debug, Default)]
pub struct Earlier {
    charges: HashMap<(TraceId, SpanId), Option<Charge>>,
    judgements: HashMap<(TraceId, Time), Option<Money>>,
}

impl Earlier {
    pub fn of<'a>(traces: impl IntoIterator<Item = &'a Trace>) -> Self {
        let mut earlier = Self::default();
        for trace in traces {
            earlier.charges.extend(
                trace
                    .spans
                    .iter()
                    .map(|span| ((trace.id, span.id), span.charge.clone())),
            );
            earlier.judgements.extend(
                trace
                    .judgements
                    .iter()
                    .map(|made| ((trace.id, made.time), made.cost)),
            );
        }
        earlier
    }

    /// `None` for a span that is new.
    pub(crate) fn span(&self, trace: TraceId, span: SpanId) -> Option<Option<&Charge>> {
        self.charges.get(&(trace, span)).map(Option::as_ref)
    }

    pub(crate) fn judgement(&self, trace: TraceId, time: Time) -> Option<Option<Money>> {
        self.judgements.get(&(trace, time)).copied()
    }

    /// A cost stands unless more has been learnt of the call: what it used, where it went, or what
    /// the application paid.
    pub(crate) fn keep_cost(
        &self,
        mut reports: impl Iterator<Item = (TraceId, SpanId)>,
        charge: &mut Charge,
    ) {
        let is_ours = |charge: &Charge| {
            matches!(
                charge.basis,
                CostBasis::PriceList | CostBasis::PriceFile | CostBasis::Unpriced
            )
        };
        let same_call = reports.find_map(|(trace, span)| {
            self.span(trace, span)?.filter(|before| {
                is_ours(before)
                    && is_ours(charge)
                    && before.terms.is_none_or(|terms| Some(terms) == charge.terms)
            })
        });
        if let Some(before) = same_call
            .filter(|before| (before.usage, &before.model) == (charge.usage, &charge.model))
        {
            charge.cost = before.cost;
            charge.basis = before.basis;
            charge.cache_saving = before.cache_saving;
            charge.provider.clone_from(&before.provider);
            charge.prices.clone_from(&before.prices);
        }
    }
}
