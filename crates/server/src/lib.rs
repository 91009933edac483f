//! OTLP and the API over HTTP and gRPC, and the work that goes on in the background.

pub mod api;
mod background;
mod error;
mod metrics;
mod otlp;
mod serve;
pub mod sql_worker;

use std::sync::Arc;

use axum::Router;
use axum::routing::get;
use tellwhy_ingest::limits::MAX_REQUEST_BYTES;
use tellwhy_store::Store;
use tower_http::catch_panic::CatchPanicLayer;

pub use background::Background;
pub use error::ErrorBody;
use metrics::Metrics;
pub use serve::{Listeners, ServeError};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The limit of one OTLP request, after decompression.
    pub max_request_bytes: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { max_request_bytes: MAX_REQUEST_BYTES }
    }
}

/// What every route shares.
#[derive(Clone)]
pub struct App {
    store: Store,
    intake: Arc<otlp::Intake>,
    metrics: Arc<Metrics>,
    sql_workers: Arc<sql_worker::Workers>,
}

impl App {
    pub fn new(store: Store, settings: Settings) -> Self {
        Self {
            store,
            intake: Arc::new(otlp::Intake::new(settings)),
            metrics: Arc::default(),
            sql_workers: Arc::default(),
        }
    }

    /// Both ports serve all of this: gRPC is told apart by its paths.
    pub fn router(&self) -> Router {
        Router::new()
            .merge(otlp::routes())
            .merge(api::routes())
            .route("/healthz", get(async || "ok\n"))
            .route("/metrics", get(metrics::show))
            .fallback(error::no_such_route)
            .layer(CatchPanicLayer::new())
            .with_state(self.clone())
    }
}
