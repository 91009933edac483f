//! Reads a reply that comes as server-sent events, and passes its words on as they come.

use eventsource_stream::Eventsource;
use futures::StreamExt;
use reqwest::Response;
use serde_json::Value as Json;
use tellwhy_model::JudgeStatus;
use tellwhy_providers::Stream;

use super::Failure;
use super::http::MAX_REPLY_BYTES;

pub(crate) type Listener = futures::channel::mpsc::UnboundedSender<String>;
pub(crate) type Streaming = (Stream, Listener);

/// Its failures are never tried again, since the listener has had a part of the answer.
pub(super) async fn read(
    response: Response,
    (mut stream, listener): Streaming,
) -> Result<Json, Failure> {
    let broken = |detail| Failure {
        detail,
        ..Failure::new(JudgeStatus::Unparsable, "its reply broke off")
    };
    let chunks = futures::stream::try_unfold((response, 0), async |(mut response, bytes)| {
        let chunk = response.chunk().await?.filter(|_| bytes < MAX_REPLY_BYTES);
        Ok::<_, reqwest::Error>(chunk.map(|chunk| (chunk.clone(), (response, bytes + chunk.len()))))
    });
    let mut events = std::pin::pin!(chunks.eventsource());
    while let Some(event) = events.next().await {
        // OpenAI's last event is `[DONE]`.
        let Ok(event) = serde_json::from_str(&event.map_err(|_| broken(None))?.data) else {
            continue;
        };
        let words = stream
            .add(&event)
            .map_err(|message| broken(Some(message)))?;
        if !words.is_empty() {
            _ = listener.unbounded_send(words);
        }
    }
    stream.into_body().ok_or_else(|| broken(None))
}
