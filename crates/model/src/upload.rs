//! An image or another file that is sent apart from its span, which has only a reference to it.

use crate::{Attributes, LogRecord, SpanId, TraceId, Value};

const ID: &str = "tellwhy.upload.id";
const BEGINNING: &str = "@@@langfuseMedia:";

/// `@@@langfuseMedia:type=image/png|id=ID|source=bytes@@@`
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UploadReference<'a> {
    pub whole: &'a str,
    pub id: &'a str,
    pub media_type: &'a str,
}

impl<'a> UploadReference<'a> {
    pub fn first_in(text: &'a str) -> Option<Self> {
        let rest = &text[text.find(BEGINNING)?..];
        let (fields, _) = rest[BEGINNING.len()..].split_once("@@@")?;
        let field = |name| fields.split('|').find_map(|field| field.strip_prefix(name));
        Some(Self {
            whole: &rest[..BEGINNING.len() + fields.len() + 3],
            id: field("id=")?,
            media_type: field("type=")?,
        })
    }

    /// The file, given in base64, as it would have stood in the reference's place.
    pub fn data_url(&self, base64: &str) -> String {
        format!("data:{};base64,{base64}", self.media_type)
    }
}

impl LogRecord {
    /// The id is written in hex, since redaction may take base64 for a secret.
    pub fn upload(trace_id: TraceId, span_id: SpanId, id: &str, base64: String) -> Self {
        Self {
            trace_id,
            span_id: Some(span_id),
            event_name: "tellwhy.upload".into(),
            attributes: Attributes::new(vec![(
                ID.into(),
                Value::String(format!("0x{}", hex::encode(id))),
            )]),
            body: Value::Bytes(base64),
            ..Self::default()
        }
    }

    /// Its id and its bytes in base64, if it is an upload that still has them.
    pub fn uploaded(&self) -> Option<(String, &str)> {
        let id = hex::decode(self.attributes.get(ID)?.as_str()?.strip_prefix("0x")?).ok()?;
        match &self.body {
            Value::Bytes(base64) => Some((String::from_utf8(id).ok()?, base64)),
            _ => None,
        }
    }
}
