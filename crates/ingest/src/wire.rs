//! The fields of one protobuf message, without copying.
//!
//! Generated decoders fail a whole request for one string that is not UTF-8, and cannot be given a
//! budget of memory.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

use crate::batch::Fault;

#[derive(Clone, Copy)]
pub(crate) enum Field<'a> {
    Varint(u64),
    Fixed64(u64),
    Fixed32(u32),
    Bytes(&'a [u8]),
    /// A group, which OTLP does not use.
    Skipped,
}

pub(crate) fn fields(mut message: &[u8]) -> impl Iterator<Item = Result<(u32, Field<'_>), Fault>> {
    std::iter::from_fn(move || {
        if message.is_empty() {
            return None;
        }
        let field = next_field(&mut message);
        if field.is_none() {
            message = &[];
        }
        Some(field.ok_or_else(|| "the protobuf is cut short or damaged".to_owned()))
    })
}

fn next_field<'a>(message: &mut &'a [u8]) -> Option<(u32, Field<'a>)> {
    let (number, wire_type) = decode_key(message).ok()?;
    let field = match wire_type {
        WireType::Varint => Field::Varint(decode_varint(message).ok()?),
        WireType::SixtyFourBit => {
            Field::Fixed64(u64::from_le_bytes(message.split_off(..8)?.try_into().ok()?))
        }
        WireType::ThirtyTwoBit => {
            Field::Fixed32(u32::from_le_bytes(message.split_off(..4)?.try_into().ok()?))
        }
        WireType::LengthDelimited => {
            let length = decode_varint(message).ok()?.try_into().ok()?;
            Field::Bytes(message.split_off(..length)?)
        }
        WireType::StartGroup | WireType::EndGroup => {
            skip_field(wire_type, number, message, DecodeContext::default()).ok()?;
            Field::Skipped
        }
    };
    Some((number, field))
}

/// Each occurrence of a repeated message field.
pub(crate) fn repeated(message: &[u8], wanted: u32) -> impl Iterator<Item = Result<&[u8], Fault>> {
    fields(message).filter_map(move |field| match field {
        Ok((number, Field::Bytes(bytes))) if number == wanted => Some(Ok(bytes)),
        Ok((number, _)) if number == wanted => {
            Some(Err(format!("field {wanted} is not a message")))
        }
        Ok(_) => None,
        Err(fault) => Some(Err(fault)),
    })
}
