//! A span that is being recorded.

use std::borrow::Cow;
use std::fmt::Display;

use opentelemetry::trace::{FutureExt, SpanRef, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, Key, KeyValue, Value, global};
use serde::Serialize;
use serde_json::Value as Json;

use crate::messages::{json, text};

/// An endless stream must not fill the memory.
const MAX_STREAMED_BYTES: usize = 1 << 20;

/// What a stage keeps while its span is open.
pub trait Kind {
    /// An item of the step's stream.
    fn take(&mut self, _item: Json) {}

    fn fail(&mut self) {}

    /// The attributes that are known only at the end.
    fn finish(&mut self) -> Vec<(&'static str, Json)> {
        Vec::new()
    }
}

/// It starts when it is made, and ends when it is dropped.
pub struct Step<K: Kind = Plain> {
    context: Context,
    kind: std::sync::Mutex<K>,
}

/// A step that is none of the nine stages.
#[derive(Default)]
pub struct Plain {
    streamed: String,
}

impl Kind for Plain {
    fn take(&mut self, item: Json) {
        if self.streamed.len() > MAX_STREAMED_BYTES {
            return;
        }
        self.streamed += &if item.is_string() {
            text(&item)
        } else {
            format!("{item}\n")
        };
        if self.streamed.len() > MAX_STREAMED_BYTES {
            self.streamed += "…[cut]";
        }
    }

    fn finish(&mut self) -> Vec<(&'static str, Json)> {
        let streamed =
            Some(std::mem::take(&mut self.streamed)).filter(|streamed| !streamed.is_empty());
        vec![("output.value", streamed.into())]
    }
}

pub fn span(name: impl Into<Cow<'static, str>>) -> Step {
    Step::start(name, Plain::default(), &Context::current())
        .with("openinference.span.kind", "CHAIN")
}

/// Runs `work` in a span that has its input, and its output or error.
pub fn observe<T: Serialize, E: Display>(
    name: &'static str,
    input: impl Serialize,
    work: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    span(name)
        .input(input)
        .run(|step| work().inspect(|output| step.output(output)))
}

/// Likewise. The span's parent is the one that is current at this call, whichever task awaits it.
pub fn observe_async<T: Serialize, E: Display, F: Future<Output = Result<T, E>>>(
    name: &'static str,
    input: impl Serialize,
    work: F,
) -> impl Future<Output = Result<T, E>> {
    let step = span(name).input(input);
    async move {
        let result = step.within(work).await;
        result
            .inspect(|output| step.output(output))
            .inspect_err(|error| step.fail(error))
    }
}

impl Step {
    /// `chain`, `tool`, `agent` or `retriever`.
    pub fn kind(self, kind: &str) -> Self {
        self.with("openinference.span.kind", kind.to_uppercase())
    }
}

impl<K: Kind> Step<K> {
    pub(crate) fn start(name: impl Into<Cow<'static, str>>, kind: K, parent: &Context) -> Self {
        Self {
            context: parent.with_span(global::tracer("tellwhy").start_with_context(name, parent)),
            kind: kind.into(),
        }
    }

    pub(crate) fn edit<T>(&self, change: impl FnOnce(&mut K) -> T) -> T {
        change(
            &mut self
                .kind
                .lock()
                .unwrap_or_else(|poisoned| poisoned.into_inner()),
        )
    }

    /// OpenTelemetry's own.
    pub fn span(&self) -> SpanRef<'_> {
        self.context.span()
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn trace_id(&self) -> String {
        self.span().span_context().trace_id().to_string()
    }

    /// What is not a scalar is written as JSON, which every back end takes. `None` is left out.
    pub fn set(&self, key: &'static str, value: impl Serialize) {
        if self.span().is_recording() {
            self.span().set_attributes(attribute(key, json(value)));
        }
    }

    pub fn with(self, key: &'static str, value: impl Serialize) -> Self {
        self.set(key, value);
        self
    }

    pub fn input(self, value: impl Serialize) -> Self {
        self.set_text("input.value", value);
        self
    }

    pub fn output(&self, value: impl Serialize) {
        self.set_text("output.value", value);
    }

    fn set_text(&self, key: &'static str, value: impl Serialize) {
        if self.span().is_recording() {
            self.set(
                key,
                Some(json(value))
                    .filter(|value| !value.is_null())
                    .map(|value| text(&value)),
            );
        }
    }

    pub fn fail<E: Display + ?Sized>(&self, error: &E) {
        self.set("error.type", std::any::type_name::<E>());
        self.span().set_status(Status::error(error.to_string()));
        self.edit(K::fail);
    }

    /// Makes this the parent of the spans that `work` starts, records its error, and ends.
    pub fn run<T, E: Display>(self, work: impl FnOnce(&Self) -> Result<T, E>) -> Result<T, E> {
        let _current = self.context.clone().attach();
        work(&self).inspect_err(|error| self.fail(error))
    }

    pub async fn run_async<T, E: Display>(
        self,
        work: impl AsyncFnOnce(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        self.within(async { work(&self).await })
            .await
            .inspect_err(|error| self.fail(error))
    }

    /// Makes this the parent of the spans that `work` starts, on whichever thread it is polled.
    pub fn within<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F, K> {
        work.with_context(self.context.clone())
    }
}

impl<K: Kind> Drop for Step<K> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.fail("it panicked");
        }
        for (key, value) in self.edit(K::finish) {
            self.set(key, value);
        }
        self.span().end();
    }
}

pub(crate) fn attribute(key: impl Into<Key>, value: Json) -> Option<KeyValue> {
    let key: Key = key.into();
    let value = match value {
        Json::Null => return None,
        Json::Bool(flag) => Value::Bool(flag),
        Json::Number(number) => number
            .as_i64()
            .map(Value::I64)
            .or(number.as_f64().map(Value::F64))?,
        Json::String(text) => text.into(),
        // The conventions have a list here.
        Json::Array(items) if key.as_str() == "gen_ai.response.finish_reasons" => Value::Array(
            items
                .iter()
                .map(|item| text(item).into())
                .collect::<Vec<opentelemetry::StringValue>>()
                .into(),
        ),
        other => other.to_string().into(),
    };
    Some(KeyValue::new(key, value))
}

/// Methods that each set one attribute.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $type:ty => $key:literal,)+) => {$(
        $(#[$doc])*
        pub fn $name(self, value: $type) -> Self {
            self.with($key, value)
        }
    )+};
}
pub(crate) use setters;
