//! OTLP and the API over HTTP and gRPC, and the work that goes on in the background.

mod access;
mod alerts;
pub mod api;
mod background;
mod drift;
mod error;
mod experiments;
mod explain;
mod forward;
mod judge;
mod langfuse;
mod metrics;
mod missing_data;
mod models;
mod monitors;
mod otlp;
mod prompt_rollouts;
mod prove;
mod releases;
mod replay;
mod reviews;
mod rubric_trial;
mod serve;
mod site;
pub mod sql_worker;
mod tls;
mod topics;
mod web;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::routing::get;
use tellwhy_ingest::limits::MAX_REQUEST_BYTES;
use tellwhy_store::Store;
use tower_http::catch_panic::CatchPanicLayer;

pub use access::oidc::{GroupRole, Oidc};
pub use access::{PROJECT_HEADER, key_in};
pub use background::Background;
pub use error::{Code, ErrorBody};
use metrics::Metrics;
pub use missing_data::MISSING_DATA_HEADER;
pub use serve::{Listeners, ServeError};
pub use site::{BasePath, Site};
pub use tls::Tls;

#[derive(Clone)]
pub struct Settings {
    /// The limit of one OTLP request, after decompression.
    pub max_request_bytes: usize,
    /// Whether only this machine can connect, also through a proxy. Only then does a store with no keys or accounts
    /// answer without one.
    pub is_local: bool,
    pub site: Site,
    pub oidc: Option<Oidc>,
    /// How long someone stays signed in.
    pub session_life: Duration,
    /// A command that holds the store for a moment could not wait for other back ends.
    pub forwards: bool,
    /// Whether it takes OTLP, and whether it answers queries.
    pub ingests: bool,
    pub queries: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_request_bytes: MAX_REQUEST_BYTES,
            is_local: true,
            site: Site::default(),
            oidc: None,
            session_life: Duration::from_secs(86_400),
            forwards: false,
            ingests: true,
            queries: true,
        }
    }
}

/// What every route shares.
#[derive(Clone)]
pub struct App {
    store: Store,
    settings: Arc<Settings>,
    owner_token: Arc<str>,
    intake: Arc<otlp::Intake>,
    metrics: Arc<Metrics>,
    http: Arc<models::Http>,
    forwarder: Arc<forward::Forwarder>,
    /// Wakes the background work that is resting.
    settings_changed: Arc<tokio::sync::Notify>,
    sql_workers: Arc<sql_worker::Workers>,
    drift_looks: Arc<alerts::DriftLooks>,
    learning_topics: Arc<tokio::sync::Mutex<()>>,
    linking_runs: Arc<tokio::sync::Mutex<()>>,
}

impl App {
    pub fn new(store: Store, settings: Settings) -> tellwhy_store::Result<Self> {
        let owner_token = tellwhy_store::random_token()?.into();
        let intake = Arc::new(otlp::Intake::new(&settings));
        Ok(Self {
            store,
            settings: Arc::new(settings),
            owner_token,
            intake,
            metrics: Arc::default(),
            http: Arc::default(),
            forwarder: Arc::new(forward::Forwarder::new()),
            settings_changed: Arc::default(),
            sql_workers: Arc::default(),
            drift_looks: Arc::default(),
            learning_topics: Arc::default(),
            linking_runs: Arc::default(),
        })
    }

    /// The key of whoever holds the data folder. It lasts as long as the process.
    pub fn owner_token(&self) -> &str {
        &self.owner_token
    }

    /// Fires and resolves a project's alerts, once. [`Background`] does this in a server.
    pub async fn check_alerts(&self, project: tellwhy_store::ProjectId) -> Result<(), ErrorBody> {
        alerts::check(self, project).await.map(drop)
    }

    pub fn router(&self) -> Router {
        self.router_with(Router::new())
    }

    /// Both ports serve all of this: gRPC is told apart by its paths. The guard stands before
    /// `more` too.
    pub fn router_with(&self, more: Router<Self>) -> Router {
        more.merge(otlp::routes())
            .merge(langfuse::routes())
            .merge(api::routes())
            .route("/healthz", get(async || "ok\n"))
            .route("/metrics", get(metrics::show))
            .fallback(web::serve)
            .layer(axum::middleware::from_fn_with_state(
                self.clone(),
                access::guard,
            ))
            .layer(access::origins::layer(self))
            .layer(CatchPanicLayer::new())
            .with_state(self.clone())
    }
}
