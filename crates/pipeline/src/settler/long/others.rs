//! The parts of long traces that a commit leaves as they are.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use tellwhy_billing::Node;
use tellwhy_model::{TraceId, Tree};
use tellwhy_storage::Result;
use tellwhy_storage::catalog::{ProjectId, Seq, Snapshot};
use tellwhy_storage::load::{self, ClosedPart};
use tellwhy_storage::tables::{AgentLink, ClosedParts, Part, Rollup};

use super::{Relatives, open_seq};
use crate::Pipeline;
use crate::settler::commit::again;
use crate::settler::work::SettledTrace;

/// The stored closed parts of each long trace that is being settled.
pub(crate) struct LongTraces(BTreeMap<TraceId, Vec<ClosedPart>>);

/// The spans of a long trace. Each has the number of its part, among those being settled and then
/// the others.
pub(super) struct Outline<'a> {
    pub nodes: Vec<Node>,
    pub part_of: Vec<usize>,
    pub settling: Vec<&'a SettledTrace>,
    pub others: Vec<&'a ClosedPart>,
}

impl<'a> Outline<'a> {
    fn of(id: TraceId, stored: &'a [ClosedPart], work: &'a [SettledTrace]) -> Self {
        let settling: Vec<_> = work
            .iter()
            .filter(|work| work.id() == id && work.part != Part::Whole)
            .collect();
        let replaced: HashSet<Seq> = settling
            .iter()
            .filter_map(|work| Some(work.before.as_ref()?.seq))
            .collect();
        let others: Vec<_> = stored
            .iter()
            .filter(|part| !replaced.contains(&part.seq))
            .collect();
        let outlines = settling
            .iter()
            .map(|work| work.settled.trace.spans.iter().map(Node::of).collect());
        let outlines = outlines
            .chain(others.iter().map(|part| part.outline.clone()))
            .enumerate();
        let (part_of, nodes) = outlines
            .flat_map(|(part, nodes): (usize, Vec<Node>)| {
                nodes.into_iter().map(move |node| (part, node))
            })
            .unzip();
        Self {
            nodes,
            part_of,
            settling,
            others,
        }
    }

    fn agent_links(&self) -> Vec<AgentLink> {
        let tree = Tree::of_nodes(&self.nodes, |node| (node.id, node.parent));
        let mut agents = vec![None; self.nodes.len()];
        let mut links = BTreeMap::new();
        for index in tree.order {
            let node = &self.nodes[index];
            let above = tree.parent[index].and_then(|parent| agents[parent]);
            agents[index] = node.agent.as_ref().map(|name| (node.id, name)).or(above);
            if let Some((parent, agent)) = tree.parent[index]
                .zip(above)
                .filter(|(parent, _)| self.part_of[*parent] != self.part_of[index])
            {
                links.insert(self.nodes[parent].id, agent);
            }
        }
        links
            .into_iter()
            .map(|(span, (agent, name))| AgentLink {
                span,
                agent,
                name: name.clone(),
            })
            .collect()
    }
}

impl LongTraces {
    /// An open part has its trace's sums, so this adds it to `work` wherever a closed part is there.
    pub(crate) async fn load(
        pipeline: &Pipeline,
        project: ProjectId,
        snapshot: &Snapshot,
        work: &mut Vec<SettledTrace>,
    ) -> Result<Self> {
        let ids: BTreeSet<_> = work
            .iter()
            .filter(|work| work.part != Part::Whole)
            .map(SettledTrace::id)
            .collect();
        let mut traces = BTreeMap::new();
        for id in ids {
            if work
                .iter()
                .all(|work| work.id() != id || work.part == Part::Closed)
            {
                let open = again(
                    pipeline,
                    project,
                    snapshot,
                    open_seq(pipeline, project, id).await?.as_slice(),
                )
                .await?;
                work.extend(open.into_iter().map(SettledTrace::with_earlier_charges));
            }
            traces.insert(id, load::closed_parts(&pipeline.files, snapshot, id).await?);
        }
        Ok(Self(traces))
    }

    pub(crate) async fn relatives(
        &self,
        pipeline: &Pipeline,
        snapshot: &Snapshot,
        work: &[SettledTrace],
    ) -> Result<Vec<Relatives>> {
        let mut all = Vec::new();
        for (id, stored) in &self.0 {
            all.push(
                Relatives::load(pipeline, snapshot, *id, Outline::of(*id, stored, work)).await?,
            );
        }
        Ok(all)
    }

    /// What each open part is to be told, once `work` is stored.
    pub(crate) fn summed_up(&self, work: &[SettledTrace]) -> HashMap<TraceId, ClosedParts> {
        let mut all = HashMap::new();
        for (id, stored) in &self.0 {
            let outline = Outline::of(*id, stored, work);
            let mut rollup = Rollup::default();
            for part in &outline.others {
                rollup.add(part.rollup.clone());
            }
            for work in outline
                .settling
                .iter()
                .filter(|work| work.part == Part::Closed)
            {
                rollup.add(Rollup::of(&work.settled.trace, Part::Closed));
            }
            all.insert(
                *id,
                ClosedParts {
                    rollup,
                    agents: outline.agent_links(),
                },
            );
        }
        all
    }
}
