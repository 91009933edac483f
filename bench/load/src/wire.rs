//! OTLP's protobuf, written directly: the generator shares two cores with what it measures.

use prost::encoding::encode_varint;

pub struct Span {
    pub trace: u128,
    pub id: u64,
    pub parent: Option<u64>,
    pub name: String,
    pub times: [u64; 2],
    pub attributes: Attributes,
}

#[derive(Default)]
pub struct Attributes {
    /// As field 9 of a span.
    bytes: Vec<u8>,
    pub input_tokens: u32,
}

#[derive(Default)]
pub struct Request {
    encoded: Vec<u8>,
    pub spans: u32,
    pub input_tokens: u32,
}

fn header(into: &mut Vec<u8>, field: u8, length: usize) {
    into.push(field << 3 | 2);
    encode_varint(length as u64, into);
}

fn nested(into: &mut Vec<u8>, field: u8, parts: &[&[u8]]) {
    header(into, field, parts.iter().map(|part| part.len()).sum());
    parts.iter().for_each(|part| into.extend_from_slice(part));
}

/// `tag` and `value` together are an `AnyValue`.
fn key_value(into: &mut Vec<u8>, field: u8, key: &str, tag: &[u8], value: &[u8]) {
    let mut head = Vec::with_capacity(key.len() + 8);
    nested(&mut head, 1, &[key.as_bytes()]);
    header(&mut head, 2, tag.len() + value.len());
    nested(into, field, &[&head, tag, value]);
}

fn key_text(into: &mut Vec<u8>, field: u8, key: &str, text: &str) {
    let mut tag = Vec::new();
    header(&mut tag, 1, text.len());
    key_value(into, field, key, &tag, text.as_bytes());
}

impl Attributes {
    pub fn of_kind(kind: &str) -> Self {
        Self::default().text("openinference.span.kind", kind)
    }

    pub fn text(mut self, key: &str, text: &str) -> Self {
        key_text(&mut self.bytes, 9, key, text);
        self
    }

    pub fn count(mut self, key: &str, count: usize) -> Self {
        let mut varint = Vec::new();
        encode_varint(count as u64, &mut varint);
        key_value(&mut self.bytes, 9, key, &[3 << 3], &varint);
        self
    }

    pub fn float(mut self, key: &str, number: f64) -> Self {
        key_value(
            &mut self.bytes,
            9,
            key,
            &[4 << 3 | 1],
            &number.to_le_bytes(),
        );
        self
    }
}

impl Request {
    pub fn add(&mut self, span: &Span) {
        let mut head = Vec::with_capacity(100);
        nested(&mut head, 1, &[&span.trace.to_be_bytes()]);
        nested(&mut head, 2, &[&span.id.to_be_bytes()]);
        span.parent
            .inspect(|parent| nested(&mut head, 4, &[&parent.to_be_bytes()]));
        nested(&mut head, 5, &[span.name.as_bytes()]);
        for (field, time) in [7, 8].into_iter().zip(span.times) {
            head.push(field << 3 | 1);
            head.extend(time.to_le_bytes());
        }
        nested(&mut self.encoded, 2, &[&head, &span.attributes.bytes]);
        self.spans += 1;
        self.input_tokens += span.attributes.input_tokens;
    }

    pub fn finish(self, release: &str) -> Vec<u8> {
        let (mut resource, mut head, mut request) = Default::default();
        key_text(&mut resource, 1, "service.name", "helpdesk");
        key_text(&mut resource, 1, "service.version", release);
        nested(&mut head, 1, &[&resource]);
        header(&mut head, 2, self.encoded.len());
        nested(&mut request, 1, &[&head, &self.encoded]);
        request
    }
}
