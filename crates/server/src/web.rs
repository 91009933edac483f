//! The web app. Its files hold no data, so they need no key.

use std::borrow::Cow;

use axum::extract::State;
use axum::http::{HeaderMap, Method, Uri, header};
use axum::response::{IntoResponse, Response};

use crate::App;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' data: blob:; \
    media-src data: blob:; connect-src 'self'; base-uri 'self'; form-action 'none'; frame-ancestors 'none'";
const TYPES: [(&str, &str); 5] = [
    (".js", "text/javascript"),
    (".css", "text/css"),
    (".svg", "image/svg+xml"),
    (".woff2", "font/woff2"),
    (".html", "text/html; charset=utf-8"),
];

/// With `TELLWHY_WEB_DIR`, whoever works on the app has it served without building the server
/// again.
fn file(name: &str) -> Option<Cow<'static, [u8]>> {
    match std::env::var_os("TELLWHY_WEB_DIR").filter(|folder| !folder.is_empty()) {
        None => tellwhy_web::FILES
            .iter()
            .find(|(path, _)| *path == name)
            .map(|(_, bytes)| Cow::Borrowed(*bytes)),
        Some(_) if name.contains("..") || name.starts_with('/') => None,
        Some(folder) => std::fs::read(std::path::Path::new(&folder).join(name))
            .ok()
            .map(Cow::Owned),
    }
}

/// A file, or else the app itself, which knows its own pages.
pub(crate) async fn serve(
    State(app): State<App>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    let name = uri.path().trim_start_matches('/');
    let is_for_programs = ["api/", "v1/", "v2/", "assets/"]
        .iter()
        .any(|prefix| name.starts_with(prefix));
    let wants_page = !is_for_programs && headers.get(header::CONTENT_TYPE).is_none();
    let found = file(name)
        .map(|bytes| (name, bytes))
        .or_else(|| Some(("index.html", file("index.html").filter(|_| wants_page)?)));
    let Some((name, bytes)) = found.filter(|_| matches!(method, Method::GET | Method::HEAD)) else {
        return crate::error::no_such_route(&method, &uri).into_response();
    };
    let bytes = match name {
        "index.html" => {
            let base = format!(
                r#"<base href="{}/" />"#,
                app.settings.site.base_path.as_str()
            );
            String::from_utf8_lossy(&bytes)
                .replace(r#"<base href="/" />"#, &base)
                .into_bytes()
                .into()
        }
        _ => bytes,
    };
    let headers = [
        (
            header::CONTENT_TYPE,
            TYPES
                .iter()
                .find(|(ending, _)| name.ends_with(ending))
                .map_or("application/octet-stream", |(_, media)| media),
        ),
        // These have a hash in their names.
        (
            header::CACHE_CONTROL,
            if name.starts_with("assets/") {
                "public, max-age=31536000, immutable"
            } else {
                "no-cache"
            },
        ),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    (headers, bytes).into_response()
}
