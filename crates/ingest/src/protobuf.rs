//! OTLP in protobuf. The field numbers are those of `opentelemetry/proto/{trace,logs,common}/v1`.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use tellwhy_model::{
    Attributes, Event, Float, Link, LogRecord, Origin, SpanId, SpanRecord, TraceId, Value,
};

use crate::batch::{self, Batch, Fault};
use crate::limits::{self, MAX_NESTING};
use crate::wire::Field::{Bytes, Fixed32, Fixed64, Varint};
use crate::wire::{fields, repeated};
use crate::{DecodeError, Signal};

/// Where older senders put `instrumentation_library_spans`, which has the shape of `scope_spans`.
const OLD_SCOPES_FIELD: u32 = 1000;

pub(crate) fn decode(
    signal: Signal,
    request: &[u8],
    max_values: usize,
) -> Result<Batch, DecodeError> {
    let mut reader = Reader {
        values_left: max_values,
    };
    match reader.request(signal, request) {
        _ if reader.values_left == 0 => Err(limits::too_many_values(max_values)),
        Ok(batch) => Ok(batch),
        Err(fault) => Err(DecodeError::Malformed(format!(
            "this is not an OTLP protobuf request: {fault}"
        ))),
    }
}

/// Requests for spans and for logs are alike down to the record, where only a span begins with its
/// ids.
pub(crate) fn signal_of(request: &[u8]) -> Signal {
    let inside = |message, number| repeated(message, number).map_while(Result::ok);
    let mut records = inside(request, 1)
        .flat_map(|resource| inside(resource, 2))
        .flat_map(|scope| inside(scope, 2));
    let is_log = |record| {
        fields(record).any(|field| matches!(field, Ok((1 | 11, Fixed64(_)) | (2, Varint(_)))))
    };
    if records.next().is_some_and(is_log) {
        Signal::Logs
    } else {
        Signal::Traces
    }
}

fn text(bytes: &[u8]) -> String {
    // The strict check is several times faster than the lossy one.
    str::from_utf8(bytes).map_or_else(
        |_| String::from_utf8_lossy(bytes).into_owned(),
        str::to_owned,
    )
}

struct Reader {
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

    fn request(&mut self, signal: Signal, request: &[u8]) -> Result<Batch, Fault> {
        let mut batch = Batch::default();
        for group in repeated(request, 1) {
            let group = group?;
            let resource = self.resource(group);
            batch.is_otlp = true;
            for scope in repeated(group, 2).chain(repeated(group, OLD_SCOPES_FIELD)) {
                let scope = scope?;
                // Each scope has a copy of the resource.
                self.spend(resource.as_ref().map_or(0, Origin::weight) / size_of::<Value>() + 1)?;
                let origin = resource
                    .clone()
                    .and_then(|resource| self.scope(resource, scope))
                    .map(Arc::new);
                for record in repeated(scope, 2) {
                    self.spend(1)?;
                    match signal {
                        Signal::Traces => batch.add_span(&origin, self.span(record?)),
                        Signal::Logs => batch.add_log(&origin, self.log(record?)),
                    }
                }
            }
        }
        Ok(batch)
    }

    fn resource(&mut self, group: &[u8]) -> Result<Origin, Fault> {
        let mut origin = Origin::default();
        for field in fields(group) {
            match field? {
                (1, Bytes(resource)) => origin.resource = self.attributes(resource, 1)?,
                (3, Bytes(url)) => origin.resource_schema_url = text(url),
                _ => {}
            }
        }
        batch::within_limit(origin)
    }

    fn scope(&mut self, mut origin: Origin, group: &[u8]) -> Result<Origin, Fault> {
        for field in fields(group) {
            match field? {
                (1, Bytes(scope)) => {
                    origin.scope_attributes = self.attributes(scope, 3)?;
                    origin.scope_name = repeated(scope, 1)
                        .last()
                        .transpose()?
                        .map(text)
                        .unwrap_or_default();
                    origin.scope_version = repeated(scope, 2)
                        .last()
                        .transpose()?
                        .map(text)
                        .unwrap_or_default();
                }
                (3, Bytes(url)) => origin.scope_schema_url = text(url),
                _ => {}
            }
        }
        batch::within_limit(origin)
    }

    fn span(&mut self, message: &[u8]) -> Result<SpanRecord, Fault> {
        let mut span = SpanRecord {
            attributes: self.attributes(message, 9)?,
            ..SpanRecord::default()
        };
        let [mut trace_id, mut span_id, mut parent_id]: [&[u8]; 3] = [&[]; 3];
        for field in fields(message) {
            match field? {
                (1, Bytes(id)) => trace_id = id,
                (2, Bytes(id)) => span_id = id,
                (3, Bytes(state)) => span.trace_state = text(state),
                (4, Bytes(id)) => parent_id = id,
                (5, Bytes(name)) => span.name = text(name),
                (6, Varint(kind)) => span.kind = kind as i32,
                (7, Fixed64(time)) => span.start = time,
                (8, Fixed64(time)) => span.end = time,
                (10, Varint(count)) => span.dropped_attributes = count as u32,
                (11, Bytes(event)) => span.events.push(self.event(event)?),
                (12, Varint(count)) => span.dropped_events = count as u32,
                (13, Bytes(link)) => span.links.push(self.link(link)?),
                (14, Varint(count)) => span.dropped_links = count as u32,
                (15, Bytes(status)) => read_status(status, &mut span)?,
                (16, Fixed32(flags)) => span.flags = flags,
                _ => {}
            }
        }
        let span = SpanRecord {
            trace_id: batch::trace_id(trace_id)?,
            span_id: batch::span_id(span_id)?,
            ..span
        };
        Ok(batch::with_parent(span, parent_id))
    }

    fn event(&mut self, message: &[u8]) -> Result<Event, Fault> {
        self.spend(1)?;
        let mut event = Event {
            attributes: self.attributes(message, 3)?,
            ..Event::default()
        };
        for field in fields(message) {
            match field? {
                (1, Fixed64(time)) => event.time = time,
                (2, Bytes(name)) => event.name = text(name),
                (4, Varint(count)) => event.dropped_attributes = count as u32,
                _ => {}
            }
        }
        Ok(event)
    }

    fn link(&mut self, message: &[u8]) -> Result<Link, Fault> {
        self.spend(1)?;
        let mut link = Link {
            attributes: self.attributes(message, 4)?,
            ..Link::default()
        };
        for field in fields(message) {
            match field? {
                (1, Bytes(id)) => link.trace_id = TraceId::from_bytes(id),
                (2, Bytes(id)) => link.span_id = SpanId::from_bytes(id),
                (3, Bytes(state)) => link.trace_state = text(state),
                (5, Varint(count)) => link.dropped_attributes = count as u32,
                (6, Fixed32(flags)) => link.flags = flags,
                _ => {}
            }
        }
        Ok(link)
    }

    fn log(&mut self, message: &[u8]) -> Result<LogRecord, Fault> {
        let mut log = LogRecord {
            attributes: self.attributes(message, 6)?,
            ..LogRecord::default()
        };
        let mut trace_id: &[u8] = &[];
        for field in fields(message) {
            match field? {
                (1, Fixed64(time)) => log.time = time,
                (2, Varint(number)) => log.severity_number = number as i32,
                (3, Bytes(severity)) => log.severity_text = text(severity),
                (5, Bytes(body)) => log.body = self.value(body, 0)?,
                (7, Varint(count)) => log.dropped_attributes = count as u32,
                (8, Fixed32(flags)) => log.flags = flags,
                (9, Bytes(id)) => trace_id = id,
                (10, Bytes(id)) => log.span_id = SpanId::from_bytes(id),
                (11, Fixed64(time)) => log.observed_time = time,
                (12, Bytes(name)) => log.event_name = text(name),
                _ => {}
            }
        }
        Ok(LogRecord {
            trace_id: TraceId::from_bytes(trace_id).unwrap_or_default(),
            ..log
        })
    }

    fn attributes(&mut self, message: &[u8], number: u32) -> Result<Attributes, Fault> {
        self.entries(message, number, 0).map(Attributes::new)
    }

    fn entries(
        &mut self,
        message: &[u8],
        number: u32,
        depth: usize,
    ) -> Result<Vec<(String, Value)>, Fault> {
        let mut entries = Vec::new();
        for entry in repeated(message, number) {
            let (mut key, mut value): (&[u8], &[u8]) = (&[], &[]);
            for field in fields(entry?) {
                match field? {
                    (1, Bytes(bytes)) => key = bytes,
                    (2, Bytes(bytes)) => value = bytes,
                    _ => {}
                }
            }
            entries.push((text(key), self.value(value, depth)?));
        }
        Ok(entries)
    }

    fn value(&mut self, message: &[u8], depth: usize) -> Result<Value, Fault> {
        self.spend(1)?;
        if depth > MAX_NESTING {
            return Err(limits::too_deep());
        }
        let mut value = Value::Null;
        for field in fields(message) {
            value = match field? {
                (1, Bytes(string)) => Value::String(text(string)),
                (2, Varint(flag)) => Value::Bool(flag != 0),
                (3, Varint(number)) => Value::Int(number as i64),
                (4, Fixed64(bits)) => Value::Float(Float::new(f64::from_bits(bits))),
                (5, Bytes(array)) => Value::Array(
                    repeated(array, 1)
                        .map(|item| self.value(item?, depth + 1))
                        .collect::<Result<_, _>>()?,
                ),
                (6, Bytes(map)) => Value::Map(self.entries(map, 1, depth + 1)?),
                (7, Bytes(bytes)) => Value::Bytes(BASE64_STANDARD.encode(bytes)),
                _ => continue,
            };
        }
        Ok(value)
    }
}

fn read_status(message: &[u8], span: &mut SpanRecord) -> Result<(), Fault> {
    for field in fields(message) {
        match field? {
            (2, Bytes(message)) => span.status_message = text(message),
            (3, Varint(code)) => span.status_code = code as i32,
            _ => {}
        }
    }
    Ok(())
}
