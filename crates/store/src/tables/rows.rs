//! Settled traces, with what several tables' columns are made from worked out once.

use std::sync::Arc;

use tellwhy_billing::{TwinKeys, twin_keys};
use tellwhy_model::{
    Dimension, Dimensions, Money, Span, SpanKind, StringPairs, Totals, Trace, Tree, Usage,
};
use tellwhy_settle::{AttributeMaps, Settled, TraceText};
use tellwhy_storage::catalog::{KeyId, Seq};
use tellwhy_storage::encryption::Seal;

use super::column::{Column, HIDDEN};
use crate::Result;
use crate::retention::TextLife;

/// A settled trace, in less memory. A round holds thousands, so each is packed as soon as it is
/// settled.
pub(crate) struct Packed {
    pub trace: Trace,
    pub text: Option<TraceText>,
    attributes: Vec<AttributeMaps>,
    skeleton: Vec<u8>,
}

impl Packed {
    pub(crate) fn of(
        Settled {
            trace,
            skeleton,
            text,
            attributes,
        }: Settled,
    ) -> Result<Self> {
        let room = Vec::with_capacity(postcard::experimental::serialized_size(&skeleton)?);
        Ok(Self {
            trace,
            text,
            attributes,
            skeleton: postcard::to_extend(&skeleton, room)?,
        })
    }
}

/// A trace on its way into a segment.
pub(crate) struct NewTrace {
    pub settled: Packed,
    pub life: TextLife,
    /// None if it has no text.
    pub seal: Option<Arc<Seal>>,
}

pub(super) struct TraceRow {
    pub seq: Seq,
    pub trace: Trace,
    pub id: String,
    pub dimensions: Dimensions,
    pub owner: Option<String>,
    pub flags: StringPairs,
    pub totals: Totals,
    pub outcome: Option<bool>,
    pub retrieval_depth: Option<u64>,
    pub reranked: bool,
    pub turns: Option<u64>,
    pub attributes: Vec<AttributeMaps>,
    pub life: TextLife,
    pub text_key: KeyId,
    pub previews: [Option<u32>; 2],

    pub skeleton: Vec<u8>,
}

pub(super) struct SpanRow {
    pub of: Arc<TraceRow>,
    pub index: usize,
    /// The nearest agent span at or above it.
    pub agent: Option<usize>,
    pub twin: Option<TwinKeys>,
}

impl TraceRow {
    pub(super) fn new(
        seq: Seq,
        NewTrace {
            settled,
            life,
            seal,
        }: NewTrace,
    ) -> Self {
        let trace = settled.trace;
        Self {
            seq,
            id: trace.id.to_string(),
            dimensions: trace.dimensions(),
            owner: trace.owner().map(str::to_owned),
            flags: trace.flags().into_iter().collect(),
            totals: trace.totals(),
            outcome: trace.outcome(),
            retrieval_depth: trace.retrieval_depth(),
            reranked: trace.reranked(),
            turns: trace.turns(),
            attributes: settled.attributes,
            life,
            text_key: seal.map(|seal| seal.id).unwrap_or_default(),
            previews: settled
                .text
                .map(|text| [text.question, text.answer])
                .unwrap_or_default(),
            skeleton: settled.skeleton,
            trace,
        }
    }

    pub(super) fn span_rows(self: &Arc<Self>) -> Vec<SpanRow> {
        let spans = &self.trace.spans;
        let tree = Tree::of(spans);
        let mut agents = vec![None; spans.len()];
        for index in tree.order {
            agents[index] = if spans[index].kind == SpanKind::Agent {
                Some(index)
            } else {
                tree.parent[index].and_then(|parent| agents[parent])
            };
        }
        let rows = agents.into_iter().enumerate();
        rows.map(|(index, agent)| SpanRow {
            of: self.clone(),
            index,
            agent,
            twin: twin_keys(&spans[index]),
        })
        .collect()
    }
}

impl SpanRow {
    pub(super) fn span(&self) -> &Span {
        &self.of.trace.spans[self.index]
    }
}

/// What spans and traces both say of the trace, so that no common query needs a join.
pub(super) fn shared_columns<R: 'static>(
    trace: fn(&R) -> &TraceRow,
    dimension: fn(&R, Dimension) -> Option<&String>,
) -> Vec<Column<R>> {
    let dimensions = Dimension::ALL.iter().map(|&name| {
        Column::text(name.name(), meaning(name), move |row| {
            dimension(row, name).map(String::as_str)
        })
    });
    let others = [
        Column::map("flags", "The trace's feature flags", move |row| {
            &trace(row).flags
        }),
        Column::boolean(
            "outcome",
            "Whether the request succeeded, where the application says",
            move |row| trace(row).outcome,
        ),
        Column::integer(
            "retrieval_depth",
            "The most documents that a retrieval in the trace asked for, or else got",
            move |row| trace(row).retrieval_depth,
        ),
        Column::boolean("reranked", "Whether the trace has a reranker", move |row| {
            Some(trace(row).reranked)
        }),
        Column::integer(
            "turns",
            "The user's messages in the trace's longest prompt",
            move |row| trace(row).turns,
        ),
        Column::text("owner", HIDDEN, move |row| trace(row).owner.as_deref()),
        Column::integer("seq", HIDDEN, move |row| Some(trace(row).seq)),
    ];
    dimensions.chain(others).collect()
}

pub(super) fn usage_columns<R: 'static>(
    usage: fn(&R) -> Option<Usage>,
    cost: fn(&R) -> Option<Money>,
) -> Vec<Column<R>> {
    vec![
        Column::integer(
            "input_tokens",
            "Includes cache reads and writes",
            move |row| Some(usage(row)?.input),
        ),
        Column::integer(
            "cache_read_tokens",
            "Read from the provider's prompt cache",
            move |row| Some(usage(row)?.cache_read),
        ),
        Column::integer("cache_write_tokens", "Written to it", move |row| {
            Some(usage(row)?.cache_write)
        }),
        Column::integer("output_tokens", "Includes reasoning", move |row| {
            Some(usage(row)?.output)
        }),
        Column::integer("reasoning_tokens", "Spent on reasoning", move |row| {
            Some(usage(row)?.reasoning)
        }),
        Column::money(
            "cost_usd",
            "In US dollars. Null where nothing has a price",
            cost,
        ),
    ]
}

fn meaning(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::Service => "`service.name`. A span keeps its own",
        Dimension::Release => "`service.version`. A span keeps its own",
        Dimension::Environment => "`deployment.environment.name`",
        Dimension::Tenant => "`tenant_id`",
        Dimension::UserId => "`user.id`",
        Dimension::SessionId => "`session.id` or `gen_ai.conversation.id`",
        Dimension::Feature => "`feature`",
        Dimension::Intent => "`user_intent_class`",
        Dimension::Template => "`prompt_template_id`",
        Dimension::TemplateVersion => "`prompt_template_version`",
        Dimension::RetrieverVersion => "`retriever_version_id`",
    }
}
