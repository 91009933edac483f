//! Whether all of a trace is one tenant's. Only then may a key that is bound to that tenant read
//! it.

use std::collections::{BTreeSet, HashSet};

use tellwhy_model::{Dimension, Origin, Records, Trace, TraceId, sha256, shortened};

use crate::dialects::{self, RawSpan};
use crate::{Rules, mapped};

/// The trace's spans and those of the records are in one order.
pub(crate) fn mark(trace: &mut Trace, records: &Records) {
    trace.mixed_tenants = is_mixed(trace, records);
    let session_score = records
        .logs
        .iter()
        .find(|log| log.scored_session().is_some());
    trace.scoring_tenant = session_score
        .filter(|_| records.spans.is_empty())
        .and_then(|log| bound(&log.origin));
    trace.is_bound = records
        .spans
        .iter()
        .any(|span| span.origin.bound_tenant().is_some());
}

/// Who has sent something under one trace id. A key that is bound to a tenant may use any id,
/// another tenant's too.
#[derive(Default)]
pub struct Claims {
    /// The tenants that are named by senders who may speak for all.
    vouched: BTreeSet<String>,
    /// The tenants whose own keys sent something, each with how little that is: 0 for a root, 1 a
    /// span, 2 a log record.
    bound: Vec<(u8, String)>,
}

impl Claims {
    /// The trace is as its records were settled.
    pub fn add_stored(&mut self, trace: &Trace, records: &Records) {
        let unbound = trace
            .spans
            .iter()
            .zip(&records.spans)
            .filter(|(_, record)| record.origin.bound_tenant().is_none());
        self.vouched.extend(
            unbound.filter_map(|(span, _)| span.dimensions.get(&Dimension::Tenant).cloned()),
        );
        self.add_bound(records);
    }

    /// Of two tenants with equal claims, the one that is added first keeps the id.
    pub fn add_new(&mut self, records: &Records, rules: &Rules) {
        self.add_bound(records);
        if self.bound.is_empty() {
            return;
        }
        let mut unbound = RawSpan::all(records);
        unbound.retain(|raw| raw.record.origin.bound_tenant().is_none());
        let mut parsed: Vec<_> = unbound.iter().map(dialects::read).collect();
        mapped::apply(&rules.mapped, &unbound, &mut parsed);
        let named = parsed
            .into_iter()
            .filter_map(|mut span| span.dimensions.remove(&Dimension::Tenant));
        self.vouched.extend(named);
    }

    fn add_bound(&mut self, records: &Records) {
        let spans = records
            .spans
            .iter()
            .map(|span| (u8::from(span.parent_span_id.is_some()), &span.origin));
        let logs = records.logs.iter().map(|log| (2, &log.origin));
        self.bound.extend(
            spans
                .chain(logs)
                .filter_map(|(rank, origin)| Some((rank, bound(origin)?))),
        );
    }

    /// The tenants whose records are not part of this trace, since it is another tenant's.
    pub fn strangers(&self) -> BTreeSet<String> {
        let strongest = self
            .bound
            .iter()
            .min_by_key(|(rank, _)| *rank)
            .filter(|_| self.vouched.is_empty());
        let belongs = |tenant: &String| {
            self.vouched.contains(tenant) || strongest.is_some_and(|(_, own)| own == tenant)
        };
        self.bound
            .iter()
            .map(|(_, tenant)| tenant)
            .filter(|tenant| !belongs(tenant))
            .cloned()
            .collect()
    }
}

/// The id of a tenant's own trace, where the id that it sent is that of another tenant's.
pub fn apart_from(id: TraceId, tenant: &str) -> TraceId {
    TraceId(
        sha256(&[&id.0, tenant.as_bytes()].concat())
            .first_chunk()
            .copied()
            .unwrap_or_default(),
    )
}

fn is_mixed(trace: &Trace, records: &Records) -> bool {
    let of_spans = trace
        .spans
        .iter()
        .zip(&records.spans)
        .map(|(span, record)| {
            (
                span.dimensions.get(&Dimension::Tenant).cloned(),
                bound(&record.origin).is_some(),
            )
        });
    // Whoever may send for the whole project may score any tenant's trace.
    let logs = records
        .logs
        .iter()
        .filter(|log| bound(&log.origin).is_some() || !log.is_score());
    let of_logs = logs
        .map(|log| bound(&log.origin))
        .map(|tenant| (tenant.clone(), tenant.is_some()));
    let claims: HashSet<(Option<String>, bool)> = of_spans.chain(of_logs).collect();

    let tenants: HashSet<_> = claims
        .iter()
        .filter_map(|(tenant, _)| tenant.as_ref())
        .collect();
    // A bound key vouches only for what it sent: or else it could claim another's trace by adding a
    // root to it.
    let has_unvouched = claims.contains(&(None, false))
        && !claims
            .iter()
            .any(|(tenant, is_bound)| tenant.is_some() && !is_bound);
    tenants.len() > 1 || (has_unvouched && !tenants.is_empty())
}

/// A key that is bound to a tenant scores that tenant's traces alone.
pub(crate) fn may_score(trace: &Trace, origin: &Origin) -> bool {
    bound(origin).is_none_or(|tenant| {
        trace.spans.is_empty() || trace.dimensions().get(&Dimension::Tenant) == Some(&tenant)
    })
}

fn bound(origin: &Origin) -> Option<String> {
    origin
        .bound_tenant()
        .map(|tenant| shortened(tenant.into_owned()))
}
