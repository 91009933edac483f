//! What retention and compaction need to know of a row of `traces`.

use tellwhy_model::TraceId;

use crate::Result;
use crate::catalog::{KeyId, SegmentInfo, Seq, Snapshot};
use crate::files::Files;
use crate::scan::{self, Cells, required};
use crate::segment::Table;
use crate::tables::Part;
use crate::text_life::TextLife;

pub struct Head {
    pub id: TraceId,
    pub seq: Seq,
    pub part: Part,
    pub spans: i64,
    pub life: TextLife,
    /// The default, if it was stored without text.
    pub key: KeyId,
}

impl Head {
    pub(super) fn columns() -> Vec<&'static str> {
        [
            ["trace_id", "seq", "is_closed", "span_count", "text_key"],
            TextLife::COLUMNS,
        ]
        .concat()
    }

    pub(super) fn of(cells: Cells) -> Result<Self> {
        Ok(Self {
            id: required(cells.text("trace_id").and_then(|id| id.parse().ok()))?,
            seq: required(cells.integer("seq"))?,
            part: Part::of(cells.boolean("is_closed")),
            spans: required(cells.integer("span_count"))?,
            key: KeyId(required(cells.integer("text_key"))?),
            life: TextLife {
                arrived: required(cells.integer("arrived"))?,
                last_arrived: cells.integer("last_arrived"),
                text_arrived: cells.integer("text_arrived"),
                text_until: required(cells.integer("text_until"))?,
                brief_until: cells.integer("brief_until"),
            },
        })
    }
}

/// Of every row, superseded or not, in order.
pub async fn heads_in(files: &Files, segments: &[SegmentInfo]) -> Result<Vec<Head>> {
    let batches = scan::rows_in(files, segments, Table::Traces, &Head::columns(), &[]).await?;
    Cells::of(&batches).map(Head::of).collect()
}

pub async fn heads_of(files: &Files, snapshot: &Snapshot, seqs: &[Seq]) -> Result<Vec<Head>> {
    let batches = scan::rows_of(files, snapshot, Table::Traces, seqs, &Head::columns()).await?;
    Cells::of(&batches).map(Head::of).collect()
}
