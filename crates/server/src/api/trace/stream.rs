//! A trace's JSON, sent a span at a time. A long chat repeats its history in every call, so the
//! whole is far larger than what is stored.

use std::collections::HashMap;
use std::time::Duration;

use axum::body::Body;
use tellwhy_model::{LogRecord, SpanId, Tree};
use tellwhy_store::{MemoryShare, StoredTrace};
use tokio::sync::mpsc;

use super::{SpanView, TraceView};

const CHUNK_BYTES: usize = 64 << 10;
/// A reader that takes nothing for this long is cut off, so that its share of memory goes back.
const STALLED: Duration = Duration::from_secs(30);

type Sender = mpsc::Sender<std::io::Result<Vec<u8>>>;

pub(super) fn body(stored: StoredTrace, share: MemoryShare) -> Body {
    let (sender, mut receiver) = mpsc::channel(1);
    tokio::spawn(async move {
        let result = send(&stored, &sender).await;
        drop((stored, share));
        if let Err(error) = result {
            _ = sender.send(Err(error)).await;
        }
    });
    Body::from_stream(futures::stream::poll_fn(move |context| {
        receiver.poll_recv(context)
    }))
}

async fn send(stored: &StoredTrace, sender: &Sender) -> std::io::Result<()> {
    let StoredTrace {
        trace,
        records,
        pieces,
        ..
    } = stored;
    let view = TraceView::without_spans(stored);
    let mut logs = HashMap::<Option<SpanId>, Vec<&LogRecord>>::new();
    for log in &records.logs {
        logs.entry(log.span_id).or_default().push(log);
    }
    let mut scores = HashMap::<_, Vec<_>>::new();
    for score in &view.scores {
        scores.entry(score.span_id).or_default().push(score.clone());
    }

    // `spans` is the last field, so the JSON ends in `[]}`. The spans go between those brackets.
    let mut chunk = serde_json::to_vec(&view)?;
    let ending = chunk.split_off(chunk.len() - "]}".len());
    let tree = Tree::of(&trace.spans);
    let spans = tree.order.iter().filter_map(|&index| {
        Some((
            &trace.spans[index],
            records.spans.get(index)?,
            tree.depth[index],
        ))
    });
    for (place, (span, record, depth)) in spans.collect::<Vec<_>>().into_iter().enumerate() {
        if place > 0 {
            chunk.push(b',');
        }
        let own_logs = logs.remove(&Some(span.id)).unwrap_or_default();
        let own_scores = scores.remove(&Some(span.id)).unwrap_or_default();
        serde_json::to_writer(
            &mut chunk,
            &SpanView::new(span, record, &own_logs, depth, own_scores, pieces),
        )?;
        if chunk.len() >= CHUNK_BYTES {
            send_chunk(sender, std::mem::take(&mut chunk)).await?;
        }
    }
    chunk.extend(ending);
    send_chunk(sender, chunk).await
}

async fn send_chunk(sender: &Sender, chunk: Vec<u8>) -> std::io::Result<()> {
    sender
        .send_timeout(Ok(chunk), STALLED)
        .await
        .map_err(|_| std::io::ErrorKind::TimedOut.into())
}
