//! Dimensions that a project takes from its own attributes.

use tellwhy_model::{AttributeField, Dimension};

use crate::content;
use crate::dialects::{ParsedSpan, RawSpan};

pub type MappedDimensions = Vec<(Dimension, AttributeField)>;

/// Where any span has the attribute, it takes the place of what the dialects read.
pub(crate) fn apply(mapped: &MappedDimensions, spans: &[RawSpan], parsed: &mut [ParsedSpan]) {
    for (dimension, field) in mapped {
        let values: Vec<_> = spans.iter().map(|raw| value(field, raw)).collect();
        if values.iter().all(Option::is_none) {
            continue;
        }
        for ((raw, parsed), value) in spans.iter().zip(&mut *parsed).zip(values) {
            let is_tenant = *dimension == Dimension::Tenant;
            // A key that is bound to a tenant speaks for no other, and a span that names a tenant is still that one's.
            if is_tenant && (value.is_none() || raw.record.origin.bound_tenant().is_some()) {
                continue;
            }
            parsed.dimensions.remove(dimension);
            parsed
                .dimensions
                .extend(value.map(|value| (*dimension, value)));
        }
    }
}

fn value(field: &AttributeField, raw: &RawSpan) -> Option<String> {
    let record = raw.record;
    let found = field.keys().enumerate().find_map(|(place, key)| {
        let given = record
            .attributes
            .get(key)
            .or(record.origin.resource.get(key))?;
        field.values(place, &given.to_text()).into_iter().next()
    });
    found
        .filter(|value| !is_redacted(value))
        .map(content::short)
}

/// Every address has become `[EMAIL]`, which would make one tenant of many.
fn is_redacted(value: &str) -> bool {
    let marked = value
        .split('[')
        .skip(1)
        .filter_map(|rest| rest.split_once(']'));
    marked
        .into_iter()
        .any(|(name, _)| !name.is_empty() && !name.contains(char::is_lowercase))
}
