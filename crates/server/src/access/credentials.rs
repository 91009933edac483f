//! Where a request has its key.

use axum::http::{HeaderMap, header};
use base64::prelude::{BASE64_STANDARD, Engine};

/// `Bearer KEY`, or the password of `Basic`, which is how Langfuse's SDKs send their secret key.
pub fn key_in(headers: &HeaderMap) -> Option<String> {
    let (scheme, rest) = headers
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .trim()
        .split_once(' ')?;
    match scheme.to_ascii_lowercase().as_str() {
        "bearer" => Some(rest.trim().to_owned()),
        "basic" => {
            let pair = String::from_utf8(BASE64_STANDARD.decode(rest.trim()).ok()?).ok()?;
            Some(pair.split_once(':')?.1.to_owned())
        }
        _ => None,
    }
}
