//! With no keys, the server trusts whatever runs on this machine. A web page must not borrow that
//! trust from a browser.

use std::net::IpAddr;

use axum::http::request::Parts;
use axum::http::uri::Authority;

use crate::error::{ApiError, Code};

/// `is_listed` is for a page that a project lets send.
pub(super) fn check(request: &Parts, is_listed: bool) -> Result<(), ApiError> {
    let header = |name: &str| {
        request
            .headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    // A page that has pointed its own name at this machine still sends that name.
    let host = header("host")
        .or(request.uri.authority().map(Authority::as_str))
        .unwrap_or_default();
    if !host
        .parse::<Authority>()
        .is_ok_and(|host| is_loopback(host.host()))
    {
        return Err(Code::Forbidden.because(
            "with no keys, this server answers only to localhost; to use another name, make a key with `tellwhy keys create`",
        ));
    }
    // A proxy on this machine would lend that trust to whoever reaches it.
    let clients = ["x-forwarded-for", "x-real-ip"]
        .into_iter()
        .filter_map(header);
    if !clients
        .flat_map(|list| list.split(','))
        .all(|client| is_loopback(client.trim()))
    {
        return Err(Code::Forbidden.because(
            "with no keys or accounts, this server answers only its own machine; behind a proxy, start it with --public-url",
        ));
    }
    let is_other_origin = header("origin").is_some_and(|origin| {
        !origin
            .split_once("://")
            .is_some_and(|(_, origin)| origin.eq_ignore_ascii_case(host))
    });
    // A page's images and scripts are fetched with no `Origin`.
    let is_embedded = header("sec-fetch-site")
        .is_some_and(|site| !matches!(site, "same-origin" | "none"))
        && header("sec-fetch-dest") != Some("document");
    if (is_other_origin || is_embedded) && !is_listed {
        return Err(Code::Forbidden.because("with no keys, this server answers no other web page; to let one send traces, list it in the setting `browser_origins`"));
    }
    Ok(())
}

fn is_loopback(host: &str) -> bool {
    let name = host
        .trim_matches(['[', ']'])
        .trim_end_matches('.')
        .to_ascii_lowercase();
    name == "localhost"
        || name.ends_with(".localhost")
        || name
            .parse::<IpAddr>()
            .is_ok_and(|address| address.to_canonical().is_loopback() || address.is_unspecified())
}
