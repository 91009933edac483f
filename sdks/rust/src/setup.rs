//! `init`, and its settings.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use opentelemetry::trace::{Span, Tracer};
use opentelemetry::{Context, KeyValue, global};
use opentelemetry_http::HttpError;
use opentelemetry_otlp::{
    LogExporter, RetryPolicy, SpanExporter, WithExportConfig, WithHttpConfig,
};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::{SdkTracerProvider, SpanLimits};

use crate::Processor;
use crate::export::{Counted, warn_once};
use crate::privacy::Privacy;
use crate::transport::Transport;

const AT_EXIT: Duration = Duration::from_secs(3);

/// What is not set here comes from `TELLWHY_URL`, `TELLWHY_KEY` and OpenTelemetry's variables.
#[must_use]
pub struct Settings {
    resource: Vec<KeyValue>,
    url: Option<String>,
    key: Option<String>,
    privacy: Privacy,
    console: bool,
}

/// Sends what is waiting when it is dropped, so keep it until the end of `main`.
#[must_use = "tracing stops when this is dropped"]
pub struct Guard(Option<SdkTracerProvider>);

pub fn init() -> Guard {
    Settings::default().init()
}

/// No limits but those that the `OTEL_*_COUNT_LIMIT` variables set, where OpenTelemetry's are 128. [`init`] uses them.
/// Give them to a tracer provider of your own with `with_span_limits`.
pub fn span_limits() -> SpanLimits {
    let first = |names: &[&str]| {
        names
            .iter()
            .find_map(|name| variable(&format!("OTEL_{name}_COUNT_LIMIT"))?.parse().ok())
            .unwrap_or(u32::MAX)
    };
    SpanLimits {
        max_attributes_per_span: first(&["SPAN_ATTRIBUTE", "ATTRIBUTE"]),
        max_attributes_per_event: first(&["EVENT_ATTRIBUTE", "ATTRIBUTE"]),
        max_attributes_per_link: first(&["LINK_ATTRIBUTE", "ATTRIBUTE"]),
        max_events_per_span: first(&["SPAN_EVENT"]),
        max_links_per_span: first(&["SPAN_LINK"]),
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

impl Default for Settings {
    fn default() -> Self {
        let privacy = Privacy {
            hashes_only: false,
            redact: None,
            max_bytes: 8_000_000,
        };
        Self {
            resource: Vec::new(),
            url: None,
            key: None,
            privacy,
            console: false,
        }
    }
}

impl Settings {
    pub fn service(self, name: &str) -> Self {
        self.describe("service.name", name)
    }

    pub fn release(self, version: &str) -> Self {
        self.describe("service.version", version)
    }

    pub fn environment(self, name: &str) -> Self {
        self.describe("deployment.environment.name", name)
    }

    pub fn url(self, url: &str) -> Self {
        Self {
            url: Some(url.to_owned()),
            ..self
        }
    }

    pub fn key(self, key: &str) -> Self {
        Self {
            key: Some(key.to_owned()),
            ..self
        }
    }

    /// It gets each string before that leaves the process. If it panics, the span is dropped.
    pub fn redact(mut self, hook: impl Fn(&str) -> String + Send + Sync + 'static) -> Self {
        self.privacy.redact = Some(Arc::new(hook));
        self
    }

    pub fn hashes_only(mut self) -> Self {
        self.privacy.hashes_only = true;
        self
    }

    /// The cap on one attribute.
    pub fn max_bytes(mut self, bytes: usize) -> Self {
        self.privacy.max_bytes = bytes;
        self
    }

    /// Prints each trace as a tree. Then nothing is sent, unless a `url` is given.
    pub fn console(self) -> Self {
        Self {
            console: true,
            ..self
        }
    }

    /// Sets the global tracer provider, unless there is one: that is used as it is.
    pub fn init(self) -> Guard {
        if variable("OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
            return Guard(None);
        }
        if has_provider() {
            if self.privacy.hashes_only || self.privacy.redact.is_some() {
                warn_once(
                    "`hashes_only` and `redact` do not apply: give `Settings::processor()` to your own provider",
                );
            }
            return Guard(None);
        }
        let resource = Resource::builder()
            .with_attributes(self.resource.clone())
            .build();
        let provider = SdkTracerProvider::builder()
            .with_resource(resource)
            .with_span_limits(span_limits())
            .with_span_processor(self.processor())
            .build();
        global::set_tracer_provider(provider.clone());
        Guard(Some(provider))
    }

    /// For a tracer provider of your own, in place of [`Self::init`].
    pub fn processor(self) -> Processor {
        let chosen = variable("OTEL_TRACES_EXPORTER").unwrap_or_else(|| "otlp".into());
        let sends = self.url.is_some() || (!self.console && chosen.contains("otlp"));
        let exporters = sends.then(|| {
            self.exporters()
                .inspect_err(|error| warn_once(&format!("nothing will be sent: {error}")))
                .ok()
        });
        Processor::new(
            exporters.flatten(),
            self.console || chosen.contains("console"),
            self.privacy,
        )
    }

    fn describe(mut self, key: &'static str, value: &str) -> Self {
        self.resource.push(KeyValue::new(key, value.to_owned()));
        self
    }

    fn exporters(&self) -> Result<(Counted<SpanExporter>, Counted<LogExporter>), HttpError> {
        let url = self.url.clone().or_else(|| variable("TELLWHY_URL"));
        let [for_spans, for_logs] = ["TRACES_", "LOGS_"].map(|signal| -> HashMap<_, _> {
            // An endpoint that has headers of its own is someone else's, and must not get our key.
            let has_headers = [signal, ""]
                .iter()
                .any(|signal| variable(&format!("OTEL_EXPORTER_OTLP_{signal}HEADERS")).is_some());
            let key = self
                .key
                .clone()
                .or_else(|| variable("TELLWHY_KEY").filter(|_| url.is_some() || !has_headers));
            key.iter()
                .map(|key| ("authorization".to_owned(), format!("Bearer {key}")))
                .collect()
        });
        let mut spans = SpanExporter::builder().with_http();
        let mut logs = LogExporter::builder().with_http();
        if let Some(url) = url {
            let base = format!(
                "{}{}",
                if url.contains("://") { "" } else { "http://" },
                url.trim_end_matches('/')
            );
            spans = spans.with_endpoint(format!("{base}/v1/traces"));
            logs = logs.with_endpoint(format!("{base}/v1/logs"));
        }
        let span_transport = transport("TRACES")?;
        let log_transport = transport("LOGS")?;
        // The transports do the retrying.
        let spans = spans
            .with_http_client(span_transport.clone())
            .with_retry_policy(RetryPolicy::disabled());
        let logs = logs
            .with_http_client(log_transport.clone())
            .with_retry_policy(RetryPolicy::disabled());
        Ok((
            Counted::new(
                spans.with_headers(for_spans).build()?,
                span_transport,
                self.privacy.clone(),
            ),
            Counted::new(
                logs.with_headers(for_logs).build()?,
                log_transport,
                self.privacy.clone(),
            ),
        ))
    }
}

fn transport(signal: &str) -> Result<Transport, HttpError> {
    let timeout = variable(&format!("OTEL_EXPORTER_OTLP_{signal}_TIMEOUT"))
        .or_else(|| variable("OTEL_EXPORTER_OTLP_TIMEOUT"));
    let milliseconds = timeout
        .and_then(|timeout| timeout.parse().ok())
        .filter(|timeout| *timeout > 0);
    Transport::new(milliseconds.map(Duration::from_millis))
}

/// OpenTelemetry has no way to ask. Only a real provider makes ids, and a span that never ends is never sent.
fn has_provider() -> bool {
    let probe = std::mem::ManuallyDrop::new(
        global::tracer("tellwhy").start_with_context("", &Context::new()),
    );
    probe.span_context().is_valid()
}

impl Guard {
    /// Waits for what has ended to be sent.
    pub fn flush(&self) {
        self.0
            .iter()
            .for_each(|provider| _ = provider.force_flush());
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.0
            .iter()
            .for_each(|provider| _ = provider.shutdown_with_timeout(AT_EXIT));
    }
}
