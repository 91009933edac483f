//! Taking the current span to another thread, task or service.

use std::collections::HashMap;

use opentelemetry::Context;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{FutureExt, TraceContextExt};
use opentelemetry_sdk::propagation::TraceContextPropagator;

/// For `thread::spawn` and `spawn_blocking`.
pub fn carry<T, F: FnOnce() -> T>(work: F) -> impl FnOnce() -> T {
    let context = Context::current();
    move || {
        let _current = context.attach();
        work()
    }
}

/// For `tokio::spawn`.
pub fn carry_async<F: Future>(work: F) -> impl Future<Output = F::Output> {
    work.with_current_context()
}

/// The W3C headers to send to another service.
pub fn headers() -> HashMap<String, String> {
    let mut headers = HashMap::new();
    TraceContextPropagator::new().inject(&mut headers);
    headers.retain(|_, value| !value.is_empty());
    headers
}

/// A span that is current here, such as that of a web framework, has continued the trace already.
pub(crate) fn continued<N: AsRef<str>, V: AsRef<[u8]>>(
    headers: impl IntoIterator<Item = (N, V)>,
) -> Context {
    let each = headers.into_iter().map(|(name, value)| {
        (
            name.as_ref().to_lowercase(),
            String::from_utf8_lossy(value.as_ref()).into_owned(),
        )
    });
    let current = Context::current();
    let sent = TraceContextPropagator::new().extract(&each.collect::<HashMap<_, _>>());
    if current.span().span_context().trace_id() == sent.span().span_context().trace_id() {
        current
    } else {
        sent
    }
}
