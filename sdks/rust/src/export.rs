//! The way out of the process: OpenTelemetry's batches, within a bound, and with every loss
//! counted.

use std::fmt;
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, RwLock};
use std::time::{Duration, SystemTime};

use opentelemetry::logs::{AnyValue, LogRecord, Logger, LoggerProvider};
use opentelemetry::{Array, Context, KeyValue, SpanId, TraceId, Value};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::logs::{self, LogBatch, LogExporter, SdkLoggerProvider};
use opentelemetry_sdk::trace::{
    self, BatchSpanProcessor, Span, SpanData, SpanExporter, SpanProcessor,
};

use crate::console::Console;
use crate::privacy::Privacy;
use crate::transport::Transport;

const MAX_RECORDS: usize = 16_384;
const MAX_BYTES: usize = 32 << 20;
const MAX_WARNINGS: usize = 256;
const SEND_EVERY: Duration = Duration::from_secs(1);

static SENT: AtomicU64 = AtomicU64::new(0);
static DROPPED: AtomicU64 = AtomicU64::new(0);
/// How many records, and their bytes.
static WAITING: Mutex<(usize, usize)> = Mutex::new((0, 0));
/// Where a score goes when its span has ended.
static EVENTS: RwLock<Option<(SdkLoggerProvider, Privacy)>> = RwLock::new(None);

/// Spans and late scores, since the process began. `dropped` includes what the server rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stats {
    pub sent: u64,
    pub dropped: u64,
    pub waiting: u64,
}

pub fn stats() -> Stats {
    Stats {
        sent: SENT.load(Relaxed),
        dropped: DROPPED.load(Relaxed),
        waiting: WAITING.lock().map_or(0, |waiting| waiting.0 as u64),
    }
}

pub(crate) fn warn_once(message: &str) {
    static WARNED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let Ok(mut warned) = WARNED.lock() else {
        return;
    };
    if warned.len() < MAX_WARNINGS && !warned.iter().any(|known| known == message) {
        warned.push(message.to_owned());
        _ = writeln!(std::io::stderr(), "tellwhy: {message}");
    }
}

fn setting<T: std::str::FromStr>(name: &str) -> Option<T> {
    std::env::var(name).ok()?.trim().parse().ok()
}

fn capacity() -> usize {
    static CAPACITY: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| setting("OTEL_BSP_MAX_QUEUE_SIZE").unwrap_or(MAX_RECORDS));
    *CAPACITY
}

fn lose(records: usize, cause: &str) {
    DROPPED.fetch_add(records as u64, Relaxed);
    warn_once(&format!(
        "some spans were dropped: {cause}. `stats()` counts them"
    ));
}

/// The batch processors would drop what finds them full, without telling. So it is refused here first.
fn admit(bytes: usize) -> bool {
    let admitted = WAITING.lock().is_ok_and(|mut waiting| {
        let fits = waiting.0 < capacity() && waiting.1 < MAX_BYTES;
        if fits {
            *waiting = (waiting.0 + 1, waiting.1 + bytes);
        }
        fits
    });
    if !admitted {
        lose(1, "the buffer is full");
    }
    admitted
}

fn leave(records: usize, bytes: usize) {
    if let Ok(mut waiting) = WAITING.lock() {
        *waiting = (
            waiting.0.saturating_sub(records),
            waiting.1.saturating_sub(bytes),
        );
    }
}

fn bytes_of(span: &SpanData) -> usize {
    let of_events = span.events.iter().flat_map(|event| &event.attributes);
    let of_links = span.links.iter().flat_map(|link| &link.attributes);
    let size = |attribute: &KeyValue| {
        let of_value = match &attribute.value {
            Value::String(text) => text.as_str().len(),
            Value::Array(Array::String(texts)) => {
                texts.iter().map(|text| text.as_str().len()).sum()
            }
            _ => 8,
        };
        attribute.key.as_str().len() + of_value
    };
    span.attributes
        .iter()
        .chain(of_events)
        .chain(of_links)
        .map(size)
        .sum()
}

/// Sends spans to tellwhy. [`crate::Settings::processor`] makes one for a tracer provider of your own.
pub struct Processor {
    batches: Option<BatchSpanProcessor>,
    logs: Option<Counted<opentelemetry_otlp::LogExporter>>,
    transports: Vec<Transport>,
    console: Option<Console>,
    privacy: Privacy,
}

impl Processor {
    pub(crate) fn new(
        exporters: Option<(
            Counted<opentelemetry_otlp::SpanExporter>,
            Counted<opentelemetry_otlp::LogExporter>,
        )>,
        prints: bool,
        privacy: Privacy,
    ) -> Self {
        let transports = exporters
            .iter()
            .flat_map(|(spans, logs)| [&spans.transport, &logs.transport])
            .cloned()
            .collect();
        let (spans, logs) = exporters.unzip();
        let delay = setting("OTEL_BSP_SCHEDULE_DELAY").map_or(SEND_EVERY, Duration::from_millis);
        let config = trace::BatchConfigBuilder::default()
            .with_max_queue_size(capacity())
            .with_scheduled_delay(delay)
            .build();
        let batches = spans.map(|spans| {
            BatchSpanProcessor::builder(spans)
                .with_batch_config(config)
                .build()
        });
        Self {
            batches,
            logs,
            transports,
            console: prints.then(Console::default),
            privacy,
        }
    }

    fn events(&self) -> Option<SdkLoggerProvider> {
        self.batches.as_ref().and(
            EVENTS
                .read()
                .ok()?
                .as_ref()
                .map(|(provider, _)| provider.clone()),
        )
    }
}

impl fmt::Debug for Processor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("tellwhy")
    }
}

impl SpanProcessor for Processor {
    fn on_start(&self, _: &mut Span, _: &Context) {}

    fn on_end(&self, span: SpanData) {
        if span.dropped_attributes_count > 0
            || span.events.dropped_count > 0
            || span.links.dropped_count > 0
        {
            warn_once(
                "a span lost attributes, events or links to its provider's limits: see `span_limits()`",
            );
        }
        if let Some(console) = &self.console {
            self.privacy
                .span(span.clone())
                .inspect(|span| console.add(span));
        }
        if let Some(batches) = self
            .batches
            .as_ref()
            .filter(|_| span.span_context.is_sampled() && admit(bytes_of(&span)))
        {
            batches.on_end(span);
        }
    }

    fn force_flush(&self) -> OTelSdkResult {
        let spans = self
            .batches
            .as_ref()
            .map_or(Ok(()), SpanProcessor::force_flush);
        spans.and(self.events().map_or(Ok(()), |events| events.force_flush()))
    }

    fn shutdown_with_timeout(&self, timeout: Duration) -> OTelSdkResult {
        self.console.iter().for_each(|console| console.print_rest());
        let result = std::thread::scope(|scope| {
            scope.spawn(|| {
                self.events()
                    .map(|events| events.shutdown_with_timeout(timeout))
            });
            self.batches
                .as_ref()
                .map_or(Ok(()), |batches| batches.shutdown_with_timeout(timeout))
        });
        self.transports.iter().for_each(Transport::close);
        let unsent = stats().waiting;
        if unsent > 0 {
            warn_once(&format!("{unsent} spans could not be sent before shutdown"));
        }
        result
    }

    fn set_resource(&mut self, resource: &Resource) {
        let resource = &self.privacy.resource(resource);
        self.batches
            .iter_mut()
            .for_each(|batches| batches.set_resource(resource));
        if let (Some(exporter), Ok(mut events)) = (self.logs.take(), EVENTS.write()) {
            let config = logs::BatchConfigBuilder::default()
                .with_max_queue_size(capacity())
                .build();
            let batches = logs::BatchLogProcessor::builder(exporter)
                .with_batch_config(config)
                .build();
            let provider = SdkLoggerProvider::builder()
                .with_resource(resource.clone())
                .with_log_processor(batches)
                .build();
            *events = Some((provider, self.privacy.clone()));
        }
    }
}

pub(crate) fn send_event(
    name: &'static str,
    trace: TraceId,
    span: SpanId,
    attributes: Vec<KeyValue>,
) {
    let Some((provider, privacy)) = EVENTS.read().ok().and_then(|events| events.clone()) else {
        return;
    };
    let Some(attributes) = privacy.attributes(attributes) else {
        return lose(1, "the redaction hook panicked");
    };
    let logger = provider.logger("tellwhy");
    let mut record = logger.create_log_record();
    record.set_event_name(name);
    record.set_timestamp(SystemTime::now());
    record.set_trace_context(trace, span, None);
    record.add_attributes(
        attributes
            .into_iter()
            .map(|attribute| match attribute.value {
                Value::I64(number) => (attribute.key, AnyValue::Int(number)),
                Value::F64(number) => (attribute.key, AnyValue::Double(number)),
                other => (attribute.key, other.to_string().into()),
            }),
    );
    if admit(0) {
        logger.emit(record);
    }
}

/// Redaction runs here, off the application's threads.
pub(crate) struct Counted<E> {
    exporter: E,
    transport: Transport,
    privacy: Privacy,
}

impl<E> Counted<E> {
    pub(crate) fn new(exporter: E, transport: Transport, privacy: Privacy) -> Self {
        Self {
            exporter,
            transport,
            privacy,
        }
    }

    fn count(&self, records: usize, result: &OTelSdkResult) {
        if let Err(error) = result {
            return lose(records, &error.to_string());
        }
        let rejected = self.transport.take_rejected().min(records);
        DROPPED.fetch_add(rejected as u64, Relaxed);
        SENT.fetch_add((records - rejected) as u64, Relaxed);
    }
}

impl<E> fmt::Debug for Counted<E> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("tellwhy")
    }
}

impl<E: SpanExporter> SpanExporter for Counted<E> {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let records = batch.len();
        let bytes = batch.iter().map(bytes_of).sum();
        let private: Vec<_> = batch
            .into_iter()
            .filter_map(|span| self.privacy.span(span))
            .collect();
        let kept = private.len();
        if kept < records {
            lose(records - kept, "the redaction hook panicked");
        }
        let result = self.exporter.export(private).await;
        self.count(kept, &result);
        leave(records, bytes);
        result
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.exporter.set_resource(resource);
    }
}

impl<E: LogExporter> LogExporter for Counted<E> {
    async fn export(&self, batch: LogBatch<'_>) -> OTelSdkResult {
        let records = batch.iter().count();
        let result = self.exporter.export(batch).await;
        self.count(records, &result);
        leave(records, 0);
        result
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.exporter.set_resource(resource);
    }
}
