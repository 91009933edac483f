//! Puts each uploaded file in the place of its reference.

use std::collections::HashMap;

use tellwhy_model::{BlockKind, LogRecord, UploadReference};

use crate::dialects::ParsedSpan;

pub(crate) fn put_back(logs: &[LogRecord], spans: &mut [ParsedSpan]) {
    let uploads: HashMap<_, _> = logs.iter().filter_map(LogRecord::uploaded).collect();
    if uploads.is_empty() {
        return;
    }
    let messages = spans
        .iter_mut()
        .flat_map(|span| span.input.iter_mut().chain(&mut span.output));
    for part in messages.flat_map(|message| &mut message.parts) {
        let reference = UploadReference::first_in(&part.text);
        let reference = reference.filter(|found| {
            part.kind.is_media()
                || (part.kind == BlockKind::Text && found.whole == part.text.trim())
        });
        let Some((reference, base64)) =
            reference.and_then(|found| Some((found, uploads.get(found.id)?)))
        else {
            continue;
        };
        part.kind = match reference.media_type.split('/').next() {
            Some("image") => BlockKind::Image,
            Some("audio") => BlockKind::Audio,
            _ => BlockKind::File,
        };
        part.name = Some(reference.media_type.to_owned());
        part.text = reference.data_url(base64);
    }
}
