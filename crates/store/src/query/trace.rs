//! One trace, with its text if the caller may read it.

use serde::Deserialize;
use tellwhy_model::TraceId;

use super::Reader;
use crate::load::{self, StoredTrace};
use crate::{Error, Result};

/// The fewest hex digits that may stand for a trace's id.
const MIN_PREFIX: usize = 4;

impl Reader {
    /// `id` may be only the beginning of one, and in either letter case.
    pub async fn trace(&self, id: &str) -> Result<StoredTrace> {
        let id = self.own_trace(id).await?;
        // Between the look-up and the read, the trace may be settled again and its old row dropped.
        for _ in 0..3 {
            let Some(indexed) = self.shared.catalog.look_up(self.caller.project, &[id]).await?.remove(&id) else {
                break;
            };
            let snapshot = self.snapshot().await?;
            let mut rows = load::rows(&self.shared, &snapshot, &[indexed.seq]).await?;
            rows.retain(|row| self.may_see(&row.trace));
            if let Some(stored) =
                load::restore(&self.shared, &snapshot, rows, |row| self.text_state(row.life)).await?.pop()
            {
                self.log_read("read_trace", [(id, stored.text)]).await?;
                return Ok(stored);
            }
        }
        Err(not_found(id))
    }

    /// What a tenant's key sent under the id of another tenant's trace is a trace of its own, with another id.
    async fn own_trace(&self, given: &str) -> Result<TraceId> {
        let apart = given
            .trim()
            .parse()
            .ok()
            .zip(self.tenant.as_ref())
            .map(|(id, [tenant, _])| tellwhy_settle::apart_from(id, tenant));
        let indexed = self.shared.catalog.look_up(self.caller.project, apart.as_slice()).await?;
        match indexed.into_iter().find(|(_, indexed)| indexed.spans > 0) {
            Some((id, _)) => Ok(id),
            None => self.resolve(given).await,
        }
    }

    /// The one trace whose id begins so.
    pub async fn resolve(&self, given: &str) -> Result<TraceId> {
        let digits = given.trim().trim_start_matches("0x").trim_end_matches(['…', '.']).replace('-', "");
        let bound = |fill: &str| {
            u128::from_str_radix(&format!("{digits}{}", fill.repeat(32_usize.saturating_sub(digits.len()))), 16).ok()
        };
        let valid = (MIN_PREFIX..=32).contains(&digits.len()) && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let Some((lowest, highest)) = bound("0").zip(bound("f")).filter(|_| valid) else {
            return Err(Error::Invalid(format!(
                "`{given}` is not a trace id: give its 32 hex digits, or at least the first {MIN_PREFIX}"
            )));
        };
        match self.ids_between(TraceId(lowest.to_be_bytes()), TraceId(highest.to_be_bytes())).await?[..] {
            [] => Err(not_found(digits.to_lowercase())),
            [only] => Ok(only),
            [first, second, ..] => {
                Err(Error::Invalid(format!("`{given}` begins both {first} and {second}; give more digits")))
            }
        }
    }

    async fn ids_between(&self, lowest: TraceId, highest: TraceId) -> Result<Vec<TraceId>> {
        #[derive(Deserialize)]
        struct Found {
            trace_id: TraceId,
        }
        // The index knows nothing of tenants.
        if self.tenant.is_none() || lowest == highest {
            return self.shared.catalog.ids_between(self.caller.project, lowest, highest).await;
        }
        let sql = format!("SELECT trace_id FROM traces WHERE trace_id BETWEEN '{lowest}' AND '{highest}' LIMIT 2");
        Ok(self.session().await?.rows::<Found>(&sql).await?.into_iter().map(|found| found.trace_id).collect())
    }
}

fn not_found(id: impl std::fmt::Display) -> Error {
    Error::NotFound(format!("there is no trace {id}; `tellwhy traces` lists them"))
}
