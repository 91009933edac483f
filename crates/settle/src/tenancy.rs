//! Whether all of a trace is one tenant's. Only then may a key that is bound to that tenant read it.

use std::collections::HashSet;

use tellwhy_model::{BOUND_TENANT, Dimension, Origin, Records, Trace};

/// The trace's spans and those of the records are in one order.
pub(crate) fn is_mixed(trace: &Trace, records: &Records) -> bool {
    let of_spans = trace
        .spans
        .iter()
        .zip(&records.spans)
        .map(|(span, record)| (span.dimensions.get(&Dimension::Tenant).cloned(), bound(&record.origin).is_some()));
    // Whoever may send for the whole project may score any tenant's trace.
    let logs =
        records.logs.iter().filter(|log| bound(&log.origin).is_some() || !crate::scores::is_score(&log.attributes));
    let of_logs = logs.map(|log| bound(&log.origin)).map(|tenant| (tenant.clone(), tenant.is_some()));
    let claims: HashSet<(Option<String>, bool)> = of_spans.chain(of_logs).collect();

    let tenants: HashSet<_> = claims.iter().filter_map(|(tenant, _)| tenant.as_ref()).collect();
    // A bound key vouches only for what it sent: or else it could claim another's trace by adding a root to it.
    let has_unvouched =
        claims.contains(&(None, false)) && !claims.iter().any(|(tenant, is_bound)| tenant.is_some() && !is_bound);
    tenants.len() > 1 || (has_unvouched && !tenants.is_empty())
}

/// A key that is bound to a tenant scores that tenant's traces alone.
pub(crate) fn may_score(trace: &Trace, origin: &Origin) -> bool {
    bound(origin)
        .is_none_or(|tenant| trace.spans.is_empty() || trace.dimensions().get(&Dimension::Tenant) == Some(&tenant))
}

fn bound(origin: &Origin) -> Option<String> {
    origin.resource.get(BOUND_TENANT).map(|tenant| tenant.to_text().into_owned())
}
