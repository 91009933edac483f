//! Reading the audit log, and putting a change into words for it.

use serde_json::Value as Json;
use tellwhy_api::AuditLog;
use tellwhy_model::AuditQuery;

use crate::{Admin, Result};

/// A longer value would bury the other changes.
const VALUE_BYTES: usize = 200;

impl Admin {
    pub async fn audit_log(&self, query: &AuditQuery) -> Result<AuditLog> {
        let catalog = &self.pipeline().catalog;
        let one_more = AuditQuery {
            limit: query.limit + 1,
            ..query.clone()
        };
        let mut entries = catalog
            .audit_entries(self.caller.project, &one_more)
            .await?;
        let more = entries.len() > query.limit;
        entries.truncate(query.limit);
        let [who, actions] = catalog.audit_names(self.caller.project).await?;
        Ok(AuditLog {
            entries,
            more,
            who,
            actions,
        })
    }
}

/// Each value that differs, as `path old → new`. `shown` gives a value's form for the log, which is
/// in the clear.
pub(crate) fn changes(old: &Json, new: &Json, shown: &dyn Fn(&str, &Json) -> Json) -> Vec<String> {
    fn add(
        path: &str,
        [old, new]: [&Json; 2],
        shown: &dyn Fn(&str, &Json) -> Json,
        found: &mut Vec<String>,
    ) {
        if old == new {
            return;
        }
        let names = [new, old]
            .into_iter()
            .filter_map(Json::as_object)
            .flat_map(|object| object.keys());
        let names: std::collections::BTreeSet<_> = names.collect();
        if names.is_empty() {
            let [old, new] = [old, new].map(|value| match shown(path, value) {
                Json::Null => "(none)".into(),
                value => tellwhy_model::beginning(value.to_string(), VALUE_BYTES),
            });
            return found.push(format!("{path} {old} → {new}"));
        }
        for name in names {
            let path = format!("{path}.{}", name.escape_debug());
            add(
                path.trim_start_matches('.'),
                [&old[name], &new[name]],
                shown,
                found,
            );
        }
    }
    let mut found = Vec::new();
    add("", [old, new], shown, &mut found);
    found
}
