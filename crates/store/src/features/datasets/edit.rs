//! Adding, changing and removing items. Each edit makes a version, and changes no earlier one.

use std::collections::{BTreeSet, HashMap, HashSet};

use tellwhy_api::{Dataset, DatasetEdit, DatasetEdited};
use tellwhy_experiments::{ItemText, NewItem};
use tellwhy_model::{Time, sha256, shortened};

use super::erasure::{Owners, subject};
use super::table::ItemRow;
use crate::features::sealed::Sealed;
use crate::{Error, Reader, Result};

const MAX_ITEMS: u64 = 1_000_000;

impl Reader {
    /// It makes the dataset if that is new. All of the edit is made, or none.
    pub async fn edit_dataset(
        &self,
        name: &str,
        items: Vec<NewItem>,
        removed: &[String],
    ) -> Result<DatasetEdited> {
        self.edit_dataset_at(name, items, removed, None).await
    }

    /// For an edit that was made in another tool, at that time. It leaves an item that has changed or gone since.
    pub async fn edit_dataset_at(
        &self,
        name: &str,
        items: Vec<NewItem>,
        removed: &[String],
        time: Option<Time>,
    ) -> Result<DatasetEdited> {
        let name = self.checked_name("a dataset", name)?;
        let traces: Vec<_> = items.iter().filter_map(|item| item.trace_id).collect();
        let (mut rows, redacted) = self
            .item_rows(items, &self.owners_of(&traces).await?)
            .await?;
        let mut edited = loop {
            let dataset = match self.dataset(&name, None).await {
                Err(Error::NotFound(_)) if removed.is_empty() => Dataset {
                    id: crate::new_job_id()?,
                    name: name.clone(),
                    ..Dataset::default()
                },
                found => found?,
            };
            if let Some(time) = time {
                let times = self.dataset_times(&dataset).await?;
                let ids: Vec<_> = rows.iter().map(|row| row.id.as_str()).collect();
                let changes = self
                    .dataset_table()
                    .last_changes(&dataset.id, &ids)
                    .await?
                    .into_iter();
                let newer: HashSet<_> = changes
                    .filter(|(_, version)| times.get(*version as usize - 1) > Some(&time))
                    .map(|(id, _)| id)
                    .collect();
                rows.retain(|row| !newer.contains(&row.id));
            }
            let time = time.unwrap_or(self.now());
            if let Some(edited) = self.try_edit(&dataset, &mut rows, removed, time).await? {
                break edited;
            }
        };
        // An erasure may have passed while they were on their way in.
        let erased = self
            .pipeline
            .catalog
            .erased_among(self.caller.project, &traces)
            .await?;
        if !erased.is_empty() {
            self.dataset_table()
                .erase(&[], &Vec::from_iter(erased))
                .await?;
        }
        let DatasetEdit {
            version,
            added,
            changed,
            removed,
            ..
        } = edited.edit;
        if added + changed + removed > 0 {
            let detail = format!(
                "{name} version {version}: {added} added, {changed} changed, {removed} removed"
            );
            self.pipeline
                .audit(&self.caller, "edit_dataset", detail)
                .await?;
        }
        edited.left_out.extend((redacted > 0).then(|| {
            format!("In {redacted} of the items, redaction put a placeholder such as [EMAIL] in place of some text.")
        }));
        Ok(edited)
    }

    /// Redacted and encrypted, but with no place in a dataset yet. Also gives how many redaction changed.
    async fn item_rows(
        &self,
        items: Vec<NewItem>,
        owners: &HashMap<tellwhy_model::TraceId, Owners>,
    ) -> Result<(Vec<ItemRow>, u64)> {
        let hasher = &self.project.rules.hasher;
        let digest = |json: String| hasher.of_digest(&sha256(json.as_bytes())).to_string();
        let mut repeats = HashMap::<String, u32>::new();
        let mut ids = HashSet::new();
        let mut rows = Vec::new();
        let mut redacted = 0;
        for item in items {
            // A large file must not hold up the other requests on this thread.
            tokio::task::coop::consume_budget().await;
            item.check()
                .map_err(|fault| Error::Invalid(format!("item {}: {fault}", rows.len() + 1)))?;
            let mut json = serde_json::to_string(&item.text)?;
            self.redact(&mut json);
            let text: ItemText = serde_json::from_str(&json)?;
            redacted += u64::from(text != item.text);
            let id = item.id.map(|id| self.item_id(&id)).unwrap_or_else(|| {
                let mut asked = serde_json::json!([text.input, text.variables, text.images]);
                asked.sort_all_objects();
                let id = digest(asked.to_string());
                let repeat = repeats
                    .entry(id.clone())
                    .and_modify(|count| *count += 1)
                    .or_insert(1);
                if *repeat == 1 {
                    id
                } else {
                    format!("{id}-{repeat}")
                }
            });
            if !ids.insert(id.clone()) {
                return Err(Error::Invalid(format!(
                    "two items have the id `{id}`; give each its own, or none"
                )));
            }
            let Owners {
                mut tenant,
                mut subjects,
            } = item
                .trace_id
                .and_then(|id| owners.get(&id))
                .cloned()
                .unwrap_or_default();
            subjects.extend(item.erasure_tags);
            for (column, id) in [("tenant", &item.tenant), ("user_id", &item.user_id)] {
                subjects.extend(
                    id.iter()
                        .map(|id| subject(hasher, column, &shortened(id.trim().to_owned()))),
                );
            }
            tenant = tenant.or(item
                .tenant
                .map(|tenant| shortened(self.project.redactor.identifier(tenant.trim()))));
            let split = item
                .split
                .map(|split| self.project.redactor.identifier(split.trim()))
                .unwrap_or_default();
            let seal = self
                .pipeline
                .keys
                .for_text(self.caller.project, tenant.as_deref())
                .await?;
            rows.push(ItemRow {
                id,
                version: 0,
                place: 0,
                digest: digest(format!("{split}\0{json}")),
                split,
                trace: item.trace_id.map(|id| id.to_string()).unwrap_or_default(),
                span: item.span_id.map(|id| id.to_string()).unwrap_or_default(),
                subjects: spaced(subjects.iter().map(String::as_str)),
                sealed: Sealed::new(&seal, &text)?,
            });
        }
        Ok((rows, redacted))
    }

    /// `None` if another edit came first.
    async fn try_edit(
        &self,
        dataset: &Dataset,
        rows: &mut [ItemRow],
        removed: &[String],
        time: Time,
    ) -> Result<Option<DatasetEdited>> {
        let table = self.dataset_table();
        let removed: BTreeSet<_> = removed.iter().map(|id| id.trim()).collect();
        let ids: Vec<_> = rows
            .iter()
            .map(|row| row.id.as_str())
            .chain(removed.iter().copied())
            .collect();
        let known = table.with_ids(dataset, &ids, false).await?;
        let known: HashMap<_, _> = known.iter().map(|row| (row.id.as_str(), row)).collect();
        if let Some(id) = removed
            .iter()
            .find(|id| !known.contains_key(*id) || rows.iter().any(|row| row.id == **id))
        {
            return Err(Error::Invalid(format!(
                "`{id}` is not an item of `{}` to remove; nothing was changed",
                dataset.name
            )));
        }
        if !self.may_read_items(dataset, known.values().any(|row| !row.trace.is_empty())) {
            return Err(Error::Forbidden(
                "this key may not read the items that came from traces, and so cannot change them"
                    .into(),
            ));
        }

        let mut edit = DatasetEdit {
            version: dataset.version + 1,
            time,
            who: self.caller.name.clone(),
            ..DatasetEdit::default()
        };
        edit.removed = removed.len() as u64;
        let mut ended: Vec<_> = removed.into_iter().collect();
        let mut new = Vec::new();
        let last_place = table.last_place(&dataset.id).await?;
        for row in rows.iter_mut() {
            let Some(old) = known.get(row.id.as_str()) else {
                edit.added += 1;
                row.place = last_place + edit.added as i64;
                new.push(&*row);
                continue;
            };
            // An edited item is still its trace's, and its user's.
            row.subjects = spaced(
                row.subjects
                    .split_whitespace()
                    .chain(old.subjects.split_whitespace()),
            );
            if (&row.digest, &row.subjects) == (&old.digest, &old.subjects) {
                continue;
            }
            edit.changed += 1;
            row.place = old.place;
            if !old.trace.is_empty() {
                (row.trace, row.span) = (old.trace.clone(), old.span.clone());
            }
            ended.push(&old.id);
            new.push(&*row);
        }
        let item_count = dataset.item_count + edit.added - edit.removed;
        if item_count > MAX_ITEMS {
            return Err(Error::Invalid(format!(
                "a dataset may have up to {MAX_ITEMS} items; put these in another"
            )));
        }
        if ended.is_empty() && new.is_empty() && dataset.version > 0 {
            edit.version = dataset.version;
        } else if !table.commit(dataset, &edit, &ended, &new).await? {
            return Ok(None);
        }
        Ok(Some(DatasetEdited {
            name: dataset.name.clone(),
            unchanged: rows.len() as u64 - edit.added - edit.changed,
            edit,
            item_count,
            left_out: Vec::new(),
        }))
    }
}

fn spaced<'a>(subjects: impl Iterator<Item = &'a str>) -> String {
    let distinct: BTreeSet<_> = subjects.collect();
    distinct
        .into_iter()
        .map(|subject| format!(" {subject} "))
        .collect()
}
