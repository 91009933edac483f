//! Datasets. Their items are redacted and encrypted as a trace's text is, and are kept until they
//! are deleted or their user or tenant is erased.

mod edit;
pub(super) mod erasure;
pub(super) mod table;

use tellwhy_api::{Dataset, DatasetNotes, DatasetPage};
use tellwhy_experiments::Item;
use tellwhy_model::{Role, Time, closest, did_you_mean};
use tellwhy_storage::catalog::KeyId;

pub(super) use self::table::DatasetTable;
use self::table::ItemRow;
use crate::{Error, Reader, Result};

/// An item with its text, for the server's own use.
#[derive(Clone)]
pub struct StoredItem {
    pub item: Item,
    /// The next page begins after it.
    pub place: i64,
    pub(super) key: KeyId,
}

impl Reader {
    pub(super) fn dataset_table(&self) -> DatasetTable<'_> {
        DatasetTable(&self.pipeline.catalog, self.caller.project)
    }

    pub async fn datasets(&self) -> Result<Vec<Dataset>> {
        let mut datasets = Vec::new();
        for dataset in self.dataset_table().all().await? {
            datasets.push(self.dataset_table().counted(dataset).await?);
        }
        Ok(datasets)
    }

    /// By default, in its latest version.
    pub async fn dataset(&self, name: &str, version: Option<u32>) -> Result<Dataset> {
        let name = name.trim();
        let all = self.dataset_table().all().await?;
        let Some(latest) = all.iter().find(|dataset| dataset.name == name).cloned() else {
            return Err(Error::NotFound(
                match closest(name, all.iter().map(|dataset| dataset.name.as_str())) {
                    Some(like) => format!("there is no dataset `{name}`; did you mean `{like}`?"),
                    None => format!("there is no dataset `{name}`; `tellwhy datasets` lists them"),
                },
            ));
        };
        let version = version.unwrap_or(latest.version);
        if !(1..=latest.version).contains(&version) {
            return Err(Error::NotFound(format!(
                "`{name}` has the versions 1 to {}",
                latest.version
            )));
        }
        self.dataset_table()
            .counted(Dataset { version, ..latest })
            .await
    }

    /// The times of its versions, from the first.
    pub async fn dataset_times(&self, dataset: &Dataset) -> Result<Vec<Time>> {
        let edits = self.dataset_table().edits(&dataset.id, u32::MAX).await?;
        Ok(edits.iter().rev().map(|edit| edit.time).collect())
    }

    pub async fn dataset_time(&self, dataset: &Dataset, version: u32) -> Result<Time> {
        Ok(self
            .dataset_table()
            .edit(&dataset.id, version)
            .await?
            .unwrap_or_default()
            .time)
    }

    /// An item that the dataset once had, if the caller may read it.
    pub async fn removed_item(&self, dataset: &Dataset, id: &str) -> Result<Option<Item>> {
        let row = self
            .dataset_table()
            .last_row(&dataset.id, &self.item_id(id))
            .await?;
        let items = self
            .shown_items(dataset, self.opened(Vec::from_iter(row)).await?)
            .await?;
        Ok(items.into_iter().find(|item| !item.is_withheld))
    }

    /// As it was at that time.
    pub async fn dataset_as_of(&self, dataset: Dataset, time: Option<Time>) -> Result<Dataset> {
        let Some(time) = time else { return Ok(dataset) };
        let made = self
            .dataset_times(&dataset)
            .await?
            .iter()
            .rposition(|made| *made <= time);
        let made = made
            .ok_or_else(|| Error::NotFound(format!("`{}` was made after {time}", dataset.name)))?;
        self.dataset(&dataset.name, Some(made as u32 + 1)).await
    }

    /// For a client that names an item by its id alone.
    pub async fn dataset_with_item(&self, id: &str) -> Result<Dataset> {
        match &self.dataset_table().having(&self.item_id(id)).await?[..] {
            [name] => self.dataset(name, None).await,
            [] => Err(Error::NotFound(format!("no dataset has an item `{id}`"))),
            names => Err(Error::Invalid(format!(
                "`{id}` is an item of each of {}; give it another id in all but one",
                names.join(", ")
            ))),
        }
    }

    /// An item's id as it is stored.
    pub fn item_id(&self, given: &str) -> String {
        self.project.redactor.identifier(given.trim())
    }

    pub async fn dataset_notes(&self, dataset: &Dataset) -> Result<DatasetNotes> {
        match self
            .dataset_table()
            .notes(&dataset.id)
            .await?
            .filter(|_| self.may_read_items(dataset, false))
        {
            Some(sealed) => Ok(self.unseal(&sealed).await?.unwrap_or_default()),
            None => Ok(DatasetNotes::default()),
        }
    }

    /// What is null stays as it is.
    pub async fn note_dataset(&self, name: &str, given: DatasetNotes) -> Result<()> {
        const MAX_BYTES: usize = 1 << 20;
        let dataset = self.dataset(name, None).await?;
        let old = self.dataset_notes(&dataset).await?;
        let mut json = serde_json::to_string(&DatasetNotes {
            description: given.description.or(old.description.clone()),
            metadata: if given.metadata.is_null() {
                old.metadata.clone()
            } else {
                given.metadata
            },
        })?;
        if json.len() > MAX_BYTES {
            return Err(Error::Invalid(
                "a dataset's description and metadata have up to 1 MiB".into(),
            ));
        }
        self.redact(&mut json);
        let notes: DatasetNotes = serde_json::from_str(&json)?;
        if notes != old {
            self.dataset_table()
                .set_notes(&dataset.id, self.seal(&notes).await?)
                .await?;
            self.log("describe_dataset", &dataset.name).await?;
        }
        Ok(())
    }

    /// How many items a split has, or with none the dataset.
    pub fn split_size(dataset: &Dataset, split: Option<&str>) -> Result<u64> {
        let Some(split) = split else {
            return Ok(dataset.item_count);
        };
        dataset.splits.get(split).copied().ok_or_else(|| {
            let known: Vec<_> = dataset.splits.keys().map(String::as_str).collect();
            let advice = if known.is_empty() {
                "it has none".into()
            } else {
                did_you_mean(split, &known)
            };
            Error::Invalid(format!(
                "`{}` has no split `{split}`; {advice}",
                dataset.name
            ))
        })
    }

    pub async fn dataset_page(
        &self,
        dataset: Dataset,
        split: Option<&str>,
        offset: usize,
        limit: usize,
    ) -> Result<DatasetPage> {
        let size = Self::split_size(&dataset, split)?;
        let rows = self
            .dataset_table()
            .page(&dataset, split.unwrap_or_default(), (0, offset), limit)
            .await?;
        let more = ((offset + rows.len()) as u64) < size;
        let items = self.shown_items(&dataset, self.opened(rows).await?).await?;
        let edits = self.dataset_table().edits(&dataset.id, 100).await?;
        Ok(DatasetPage {
            notes: self.dataset_notes(&dataset).await?,
            dataset,
            items,
            more,
            edits,
        })
    }

    /// The next few after a place, whatever the caller's role. It is empty at the end.
    pub async fn items_after(
        &self,
        dataset: &Dataset,
        split: Option<&str>,
        place: i64,
    ) -> Result<Vec<StoredItem>> {
        const AT_ONCE: usize = 200;
        let mut after = place;
        loop {
            let rows = self
                .dataset_table()
                .page(dataset, split.unwrap_or_default(), (after, 0), AT_ONCE)
                .await?;
            let Some(last) = rows.last() else {
                return Ok(Vec::new());
            };
            after = last.place;
            let items = self.opened(rows).await?;
            if !items.is_empty() {
                return Ok(items);
            }
        }
    }

    pub async fn items_with_ids(&self, dataset: &Dataset, ids: &[&str]) -> Result<Vec<StoredItem>> {
        self.opened(self.dataset_table().with_ids(dataset, ids, true).await?)
            .await
    }

    /// Without those of a tenant whose erasure is under way.
    async fn opened(&self, rows: Vec<ItemRow>) -> Result<Vec<StoredItem>> {
        let mut items = Vec::new();
        for row in rows {
            let Some(text) = self.unseal(&row.sealed).await? else {
                continue;
            };
            let item = Item {
                id: row.id,
                text,
                split: Some(row.split).filter(|split| !split.is_empty()),
                trace_id: row.trace.parse().ok(),
                span_id: row.span.parse().ok(),
                erasure_tags: row.subjects.split_whitespace().map(str::to_owned).collect(),
                version: row.version,
                is_withheld: false,
            };
            items.push(StoredItem {
                item,
                place: row.place,
                key: row.sealed.key,
            });
        }
        Ok(items)
    }

    /// An item that came from a trace is production's text, which an application's key reads only where that is shared.
    pub fn may_read_items(&self, dataset: &Dataset, are_from_traces: bool) -> bool {
        let role = self.caller.role;
        role.reads_text() || (role == Role::App && (dataset.is_shared || !are_from_traces))
    }

    /// With the text that the caller may read, once that is in the audit log.
    pub async fn shown_items(
        &self,
        dataset: &Dataset,
        items: Vec<StoredItem>,
    ) -> Result<Vec<Item>> {
        let each = items.into_iter().map(|StoredItem { item, .. }| {
            match self.may_read_items(dataset, item.trace_id.is_some()) {
                true => item,
                false => Item {
                    text: Default::default(),
                    erasure_tags: Vec::new(),
                    is_withheld: true,
                    ..item
                },
            }
        });
        let items: Vec<_> = each.collect();
        let read = || items.iter().filter(|item| !item.is_withheld);
        if read().next().is_some() {
            let traces: String = read()
                .filter_map(|item| item.trace_id)
                .map(|id| format!(" {id}"))
                .collect();
            let detail = format!(
                "{} version {}, {} items{traces}",
                dataset.name,
                dataset.version,
                read().count()
            );
            self.pipeline
                .audit(&self.caller, "read_items", detail)
                .await?;
        }
        Ok(items)
    }

    pub async fn share_dataset(&self, name: &str, is_shared: bool) -> Result<Dataset> {
        let dataset = self.dataset(name, None).await?;
        self.dataset_table()
            .set_shared(&dataset.id, is_shared)
            .await?;
        let detail = format!("{} {} → {is_shared}", dataset.name, dataset.is_shared);
        self.pipeline
            .audit(&self.caller, "share_dataset", detail)
            .await?;
        Ok(Dataset {
            is_shared,
            ..dataset
        })
    }

    /// With every version, and its experiments.
    pub async fn delete_dataset(&self, name: &str) -> Result<()> {
        let dataset = self.dataset(name, None).await?;
        self.dataset_table().delete(&dataset.id).await?;
        self.pipeline.catalog.scrub_lightly().await?;
        Ok(self
            .pipeline
            .audit(&self.caller, "delete_dataset", dataset.name)
            .await?)
    }
}
