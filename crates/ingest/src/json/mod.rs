//! OTLP in JSON, and the ways in which other tools write it: base64 ids, enum names, snake case,
//! older field names.

mod record;
mod scalar;
mod value;
pub mod write;

use std::borrow::Cow;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;
use tellwhy_model::{Origin, Value, json};

use crate::DecodeError;
use crate::batch::{self, Batch, Fault};
use crate::limits;
use scalar::{Raw, parse, string};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a> {
    /// Grafana Tempo calls them batches.
    #[serde(borrow, alias = "resource_spans", alias = "batches")]
    resource_spans: Option<Vec<ResourceGroup<'a>>>,
    #[serde(borrow, alias = "resource_logs")]
    resource_logs: Option<Vec<ResourceGroup<'a>>>,
    /// The query APIs of Tempo and Jaeger wrap a request in one more object.
    #[serde(borrow)]
    trace: Raw<'a>,
    #[serde(borrow)]
    result: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ResourceGroup<'a> {
    #[serde(borrow)]
    resource: Raw<'a>,
    #[serde(
        borrow,
        alias = "scope_spans",
        alias = "scopeLogs",
        alias = "scope_logs"
    )]
    scope_spans: Option<Vec<ScopeGroup<'a>>>,
    #[serde(
        borrow,
        alias = "instrumentation_library_spans",
        alias = "instrumentationLibraryLogs"
    )]
    instrumentation_library_spans: Option<Vec<ScopeGroup<'a>>>,
    #[serde(borrow, alias = "schema_url")]
    schema_url: Raw<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ScopeGroup<'a> {
    #[serde(
        borrow,
        alias = "instrumentationLibrary",
        alias = "instrumentation_library"
    )]
    scope: Raw<'a>,
    #[serde(borrow, rename = "spans", alias = "logRecords", alias = "log_records")]
    records: Option<Vec<&'a RawValue>>,
    #[serde(borrow, alias = "schema_url")]
    schema_url: Raw<'a>,
}

/// A resource or a scope.
#[derive(Default, Deserialize)]
struct Described<'a> {
    #[serde(borrow)]
    name: Raw<'a>,
    #[serde(borrow)]
    version: Raw<'a>,
    #[serde(borrow)]
    attributes: Raw<'a>,
}

pub(crate) fn decode(body: &[u8], max_values: usize) -> Result<Batch, DecodeError> {
    let body = str::from_utf8(body).map_or_else(|_| String::from_utf8_lossy(body), Cow::Borrowed);
    let body = json::mend(body.trim_start_matches('\u{feff}'));
    let mut reader = Reader {
        batch: Batch::default(),
        values_left: max_values,
    };
    // An attribute is two members, `key` and `value`, and most objects have only a few more.
    reader
        .spend(members_outside_strings(body.as_bytes()) / 4)
        .and_then(|()| reader.request(&body, true))
        .map_err(|fault| match reader.values_left {
            0 => limits::too_many_values(max_values),
            _ => DecodeError::Malformed(format!("this is not an OTLP JSON request: {fault}")),
        })?;
    Ok(reader.batch)
}

fn members_outside_strings(json: &[u8]) -> usize {
    let mut count = 0;
    let mut at = 0;
    while let Some(found) = memchr::memchr3(b'"', b',', b'{', &json[at..]) {
        at += found;
        if json[at] == b'"' {
            at = json::string_end(json, at).unwrap_or(json.len());
        } else {
            count += 1;
            at += 1;
        }
    }
    count
}

struct Reader {
    batch: Batch,
    values_left: usize,
}

impl Reader {
    fn spend(&mut self, values: usize) -> Result<(), Fault> {
        self.values_left = self.values_left.saturating_sub(values);
        if self.values_left == 0 {
            Err(Fault::new())
        } else {
            Ok(())
        }
    }

    fn request(&mut self, text: &str, may_be_wrapped: bool) -> Result<(), Fault> {
        let request: Request = parse(text, "the request")?;
        self.batch.is_otlp = request.resource_spans.is_some() || request.resource_logs.is_some();
        if let Some(inner) = request
            .trace
            .or(request.result)
            .filter(|_| may_be_wrapped && !self.batch.is_otlp)
        {
            return if inner.get().starts_with('{') {
                self.request(inner.get(), false)
            } else {
                Ok(())
            };
        }
        for group in request.resource_spans.into_iter().flatten() {
            self.group(group, |batch, origin, span| {
                batch.add_span(origin, record::span(span))
            })?;
        }
        for group in request.resource_logs.into_iter().flatten() {
            self.group(group, |batch, origin, log| {
                batch.add_log(origin, record::log(log))
            })?;
        }
        Ok(())
    }

    fn group(
        &mut self,
        group: ResourceGroup,
        add: impl Fn(&mut Batch, &Result<Arc<Origin>, Fault>, &RawValue),
    ) -> Result<(), Fault> {
        let resource = resource(&group);
        for scope in group
            .scope_spans
            .into_iter()
            .chain(group.instrumentation_library_spans)
            .flatten()
        {
            // Each scope has a copy of the resource.
            self.spend(resource.as_ref().map_or(0, Origin::weight) / size_of::<Value>() + 1)?;
            let origin = resource
                .clone()
                .and_then(|resource| with_scope(resource, &scope))
                .map(Arc::new);
            for record in scope.records.into_iter().flatten() {
                add(&mut self.batch, &origin, record);
            }
        }
        Ok(())
    }
}

fn resource(group: &ResourceGroup) -> Result<Origin, Fault> {
    let resource: Described = scalar::object(group.resource, "a resource")?;
    batch::within_limit(Origin {
        resource: value::attributes(resource.attributes)?,
        resource_schema_url: string(group.schema_url),
        ..Origin::default()
    })
}

fn with_scope(resource: Origin, group: &ScopeGroup) -> Result<Origin, Fault> {
    let scope: Described = scalar::object(group.scope, "a scope")?;
    batch::within_limit(Origin {
        scope_name: string(scope.name),
        scope_version: string(scope.version),
        scope_attributes: value::attributes(scope.attributes)?,
        scope_schema_url: string(group.schema_url),
        ..resource
    })
}
