//! An experiment's runs as a caller sees them: alone, or beside another's.

use std::collections::HashMap;

use tellwhy_api::{ComparedRow, Experiment, ExperimentComparison, ExperimentRow, ExperimentRows};
use tellwhy_diagnose::Rules;
use tellwhy_experiments::{Item, ItemRuns, Run, Side, Totals, compare};
use tellwhy_model::did_you_mean;

use crate::{Error, Reader, Result};

impl Reader {
    pub async fn experiment_rows(
        &self,
        name: &str,
        offset: usize,
        limit: usize,
    ) -> Result<ExperimentRows> {
        let experiment = self.experiment_head(name).await?;
        let items = self.experiment_table().facts(&experiment.id).await?;
        let names: Vec<_> = experiment.evaluators.keys().cloned().collect();
        let places = Totals::worst_first(&items, &names, &self.settings().diagnose);
        let ids: Vec<_> = places
            .iter()
            .skip(offset)
            .take(limit)
            .map(|place| items[*place].id.as_str())
            .collect();
        let shown = self.items_in_order(&experiment, &ids).await?;
        let mut runs = self.shown_runs(&experiment, &shown).await?;
        let rows = shown.into_iter().map(|item| ExperimentRow {
            runs: runs.remove(&item.id).unwrap_or_default(),
            item,
        });
        Ok(ExperimentRows {
            rows: rows.collect(),
            more: offset + limit < items.len(),
        })
    }

    /// `None` if the item has been erased.
    pub(crate) async fn experiment_row(
        &self,
        name: &str,
        item: &str,
    ) -> Result<Option<ExperimentRow>> {
        let experiment = self.experiment_head(name).await?;
        let mut shown = self.items_in_order(&experiment, &[item]).await?;
        let mut runs = self.shown_runs(&experiment, &shown).await?;
        Ok(shown.pop().map(|item| ExperimentRow {
            runs: runs.remove(&item.id).unwrap_or_default(),
            item,
        }))
    }

    pub(crate) async fn runs_by_item(&self, experiment: &str) -> Result<Vec<ItemRuns>> {
        self.experiment_table().facts(experiment).await
    }

    /// With no `scores`, all that both have are compared.
    pub async fn compare_experiments(
        &self,
        names: [&str; 2],
        scores: &[String],
        rules: &Rules,
        (offset, limit): (usize, usize),
    ) -> Result<ExperimentComparison> {
        let both = [
            self.experiment(names[0]).await?,
            self.experiment(names[1]).await?,
        ];
        let [baseline, candidate] = &both;
        if baseline.dataset != candidate.dataset {
            return Err(Error::Invalid(format!(
                "the two ran on different datasets, `{}` and `{}`, and so have no items to pair",
                baseline.dataset, candidate.dataset
            )));
        }
        let known = both.iter().flat_map(|side| &side.totals.scores);
        let known: Vec<_> = known.map(|score| score.name.as_str()).collect();
        if let Some(name) = scores.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(Error::Invalid(format!(
                "neither has the score `{name}`; {}",
                did_you_mean(name, &known)
            )));
        }
        let table = self.experiment_table();
        let items = [
            table.facts(&baseline.id).await?,
            table.facts(&candidate.id).await?,
        ];
        let sides = [0, 1].map(|side| Side {
            id: &both[side].id,
            items: &items[side],
            planned_items: both[side].items,
            versions: &both[side].evaluators,
        });
        let comparison = compare(sides, scores, rules);

        let page = comparison.pairs.iter().skip(offset).take(limit);
        let page: Vec<_> = page
            .map(|([_, place], loss)| (items[1][*place].id.as_str(), *loss))
            .collect();
        let ids: Vec<_> = page.iter().map(|(id, _)| *id).collect();
        let losses: HashMap<_, _> = page.into_iter().collect();
        let shown = self.items_in_order(candidate, &ids).await?;
        let mut runs = [
            self.shown_runs(baseline, &shown).await?,
            self.shown_runs(candidate, &shown).await?,
        ];
        let rows = shown.into_iter().map(|item| {
            let [baseline, candidate] = runs
                .each_mut()
                .map(|runs| runs.remove(&item.id).unwrap_or_default());
            let [old, new] = [&baseline, &candidate]
                .map(|runs| runs.iter().find_map(|run| run.text.answer.as_deref()));
            let words = old
                .zip(new)
                .map(|(old, new)| tellwhy_diff::word_difference(old, new));
            ComparedRow {
                loss: losses[item.id.as_str()],
                words: words.unwrap_or_default(),
                item,
                baseline,
                candidate,
            }
        });
        let rows = rows.collect();
        let [baseline, candidate] = both;
        Ok(ExperimentComparison {
            more: offset + limit < comparison.pairs.len(),
            rows,
            comparison,
            baseline,
            candidate,
        })
    }

    async fn items_in_order(&self, experiment: &Experiment, ids: &[&str]) -> Result<Vec<Item>> {
        let dataset = self.dataset_of(experiment).await?;
        let mut items = self.items_with_ids(&dataset, ids).await?;
        items.sort_by_cached_key(|stored| ids.iter().position(|id| *id == stored.item.id));
        self.shown_items(&dataset, items).await
    }

    /// An answer may repeat its item, so it is withheld where that is.
    async fn shown_runs(
        &self,
        experiment: &Experiment,
        items: &[Item],
    ) -> Result<HashMap<String, Vec<Run>>> {
        let ids: Vec<_> = items.iter().map(|item| item.id.as_str()).collect();
        let mut runs = self.runs_of(&experiment.id, &ids).await?;
        for item in items.iter().filter(|item| item.is_withheld) {
            runs.get_mut(&item.id)
                .into_iter()
                .flatten()
                .for_each(|run| run.text = Default::default());
        }
        // A key could name any trace as a run.
        let of_traces = runs
            .values_mut()
            .flatten()
            .filter(|run| run.facts.traced.is_some());
        of_traces
            .filter(|_| !self.caller.role.reads_text())
            .for_each(|run| run.text = Default::default());
        Ok(runs)
    }
}
