//! A trace's JSON, sent a span at a time. A long chat repeats its history in every call, so the
//! whole is far larger than what is stored.

use std::time::Duration;

use axum::body::Body;
use tellwhy_store::{MemoryShare, StoredTrace};
use tokio::sync::mpsc;

use super::TraceView;
use super::spans::SpanViews;

const CHUNK_BYTES: usize = 64 << 10;
/// A reader that takes nothing for this long is cut off, so that its share of memory goes back.
const STALLED: Duration = Duration::from_secs(30);

type Sender = mpsc::Sender<std::io::Result<Vec<u8>>>;

pub(super) fn body(stored: StoredTrace, share: MemoryShare, is_outline: bool) -> Body {
    let (sender, mut receiver) = mpsc::channel(1);
    tokio::spawn(async move {
        let result = send(&stored, is_outline, &sender).await;
        drop((stored, share));
        if let Err(error) = result {
            _ = sender.send(Err(error)).await;
        }
    });
    Body::from_stream(futures::stream::poll_fn(move |context| {
        receiver.poll_recv(context)
    }))
}

async fn send(stored: &StoredTrace, is_outline: bool, sender: &Sender) -> std::io::Result<()> {
    // `spans` is the last field, so the JSON ends in `[]}`. The spans go between those brackets.
    let mut chunk = serde_json::to_vec(&TraceView::without_spans(stored, is_outline))?;
    let ending = chunk.split_off(chunk.len() - "]}".len());
    let views = SpanViews::of(stored);
    for (place, &index) in views.in_order().iter().enumerate() {
        if place > 0 {
            chunk.push(b',');
        }
        let view = if is_outline {
            views.outline(index)
        } else {
            views.whole(index)
        };
        serde_json::to_writer(&mut chunk, &view)?;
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
