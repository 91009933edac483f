//! What each route needs of its caller.

use axum::http::Method;
use tellwhy_model::Role;
use tellwhy_store::Caller;

use crate::api::PREFIX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Nothing,
    AnyKey,
    Ingest,
    /// An application sends feedback, and a person who reads a trace labels it.
    Score,
    /// What is read is confined to the caller's tenant, and has text only if their role allows.
    Read,
    /// What is about the whole project.
    ReadAll,
    Comment,
    /// It works on any of the project's text: with a model, at the project's cost, or in a review queue.
    Replay,
    /// It changes what the whole team is shown.
    Curate,
    /// An application fetches its prompts, whichever tenant it serves.
    Prompts,
    /// Datasets and experiments, which are the whole project's. Their text depends on the role.
    ReadExperiments,
    Experiment,
    Admin,
    /// What is about the whole store.
    Owner,
}

impl Need {
    /// A route that is not listed here is the owner's alone.
    pub(crate) fn of(method: &Method, route: &str) -> Self {
        let Some(resource) = route.strip_prefix(PREFIX) else {
            return match route {
                "/healthz" => Self::Nothing,
                "/metrics" => Self::ReadAll,
                "/mcp" => Self::Read,
                // These only lead on to a page of the app.
                _ if route.starts_with("/project/") || route.starts_with("/trace/") => {
                    Self::Nothing
                }
                _ if let Some(resource) = route.strip_prefix(crate::langfuse::PREFIX) => {
                    Self::of_langfuse(method, resource)
                }
                _ if crate::otlp::has_route(route) => Self::Ingest,
                _ => Self::Owner,
            };
        };
        let reads = matches!(*method, Method::GET | Method::HEAD);
        match resource {
            "/openapi.json" => Self::Nothing,
            // Each of these checks a password, a token or the provider's word.
            "/sign-in" | "/sign-out" | "/sso/start" | "/sso/callback" | "/invitation" | "/join" => {
                Self::Nothing
            }
            "/flush"
            | "/whoami"
            | "/account/password"
            | "/account/sessions"
            | "/account/sessions/{id}" => Self::AnyKey,
            _ if resource.starts_with("/people") || resource.starts_with("/invitations") => {
                Self::Admin
            }
            "/queues" | "/queues/{name}" if reads => Self::ReadAll,
            "/queues/{name}" if method == Method::DELETE => Self::Admin,
            _ if resource.starts_with("/queues/") => Self::Replay,
            "/traces/{id}/comments" | "/disagreements" if reads => Self::Read,
            "/traces/{id}/comments" | "/traces/{id}/comments/{comment}" => Self::Comment,
            "/rubric-trial" => Self::Admin,
            "/sql" | "/gate" => Self::Read,
            "/scores" | "/bill/marginal" | "/calibrate" | "/diagnose" | "/findings"
            | "/findings/{id}"
                if reads =>
            {
                Self::Read
            }
            "/series" | "/groups" | "/releases" | "/fields" | "/fields/values" if reads => {
                Self::Read
            }
            "/measure" | "/tools" | "/paths" | "/topics" | "/dashboards" | "/dashboards/{name}"
                if reads =>
            {
                Self::Read
            }
            "/monitors" if reads => Self::ReadAll,
            "/monitor-preview" => Self::ReadAll,
            "/topics/{id}" | "/dashboards/{name}" | "/views/{name}" => Self::Curate,
            "/topics" | "/monitors/{name}" | "/imports/{source}" => Self::Admin,
            "/scores" => Self::Score,
            "/traces"
            | "/traces/{id}"
            | "/traces/{id}/spans/{span_id}"
            | "/sessions"
            | "/sessions/{id}/scores"
            | "/diff"
            | "/diff/{baseline}/{candidate}"
                if reads =>
            {
                Self::Read
            }
            "/bill" | "/outliers" | "/cache" | "/templates" | "/doctor" | "/export" if reads => {
                Self::Read
            }
            "/prices" | "/judge/health" | "/alerts" | "/alerts/{id}" | "/proofs"
            | "/proofs/{id}"
                if reads =>
            {
                Self::ReadAll
            }
            "/prompts" | "/prompts/{name}" | "/prompts/{name}/history" if reads => Self::Prompts,
            "/prompts" | "/playground" | "/playground-plan" | "/playground-sample" => Self::Replay,
            "/rubrics" if reads => Self::ReadExperiments,
            _ if resource.starts_with("/prompts/") => Self::Admin,
            _ if reads
                && ["/datasets", "/experiments"]
                    .iter()
                    .any(|start| resource.starts_with(start)) =>
            {
                Self::ReadExperiments
            }
            "/datasets/{name}" | "/experiments/{name}" => Self::Admin,
            _ if ["/datasets/", "/experiment"]
                .iter()
                .any(|start| resource.starts_with(start)) =>
            {
                Self::Experiment
            }
            "/replay" | "/prove" | "/proofs/{id}/cancel" => Self::Replay,
            "/judge"
            | "/judge/test"
            | "/rubrics"
            | "/alerts/{id}/resolve"
            | "/jobs"
            | "/jobs/{id}/cancel" => Self::Admin,
            "/prices/file" | "/prices/list" | "/reprice" | "/settings" | "/keys" | "/keys/{id}"
            | "/erase" | "/audit" => Self::Admin,
            _ => Self::Owner,
        }
    }

    fn of_langfuse(method: &Method, resource: &str) -> Self {
        let reads = matches!(*method, Method::GET | Method::HEAD);
        match resource {
            // A file's address has a ticket in it.
            "/health" | "/files/{ticket}" | "/{*rest}" => Self::Nothing,
            "/projects" => Self::AnyKey,
            "/scores" | "/media/{id}" if reads => Self::AnyKey,
            "/otel/v1/traces" | "/ingestion" => Self::Ingest,
            "/scores" | "/media" | "/media/{id}" => Self::Score,
            "/v2/prompts" | "/v2/prompts/{*name}" if reads => Self::Prompts,
            "/v2/prompts" => Self::Replay,
            "/v2/prompts/{*name}" => Self::Admin,
            _ if reads => Self::ReadExperiments,
            "/datasets/{*rest}" => Self::Admin,
            _ => Self::Experiment,
        }
    }

    /// What the server itself lacks for the route.
    pub(super) fn role_lacking(self, server: &crate::Settings, path: &str) -> Option<&'static str> {
        match self {
            Self::Ingest if !server.ingests => Some("ingest"),
            Self::Read
            | Self::ReadAll
            | Self::Replay
            | Self::ReadExperiments
            | Self::Experiment
                if !server.queries && path != "/metrics" =>
            {
                Some("query")
            }
            _ => None,
        }
    }

    /// The error says what the caller lacks.
    pub(super) fn check(self, caller: &Caller) -> Result<(), String> {
        let roles: &[Role] = match self {
            Self::Nothing | Self::AnyKey => Role::ALL,
            Self::Ingest => &[Role::Ingest, Role::App, Role::Admin],
            Self::ReadAll
            | Self::Replay
            | Self::Curate
            | Self::ReadExperiments
            | Self::Experiment
                if caller.tenant.is_some() =>
            {
                return Err(
                    "this is about the whole project, and your access is bound to a tenant".into(),
                );
            }
            Self::Read | Self::ReadAll => &[Role::Metadata, Role::Text, Role::Admin],
            Self::Replay | Self::Curate | Self::Comment => &[Role::Text, Role::Admin],
            Self::Prompts | Self::ReadExperiments => {
                &[Role::App, Role::Metadata, Role::Text, Role::Admin]
            }
            Self::Experiment => &[Role::App, Role::Text, Role::Admin],
            Self::Admin => &[Role::Admin],
            Self::Score => &[Role::Ingest, Role::App, Role::Text, Role::Admin],
            Self::Owner => {
                return Err(
                    "this is about the whole store; run it on the server's machine, with --data and no --key".into()
                );
            }
        };
        let names: Vec<_> = roles.iter().map(|role| format!("`{role}`")).collect();
        if roles.contains(&caller.role) {
            Ok(())
        } else {
            Err(format!(
                "this needs the role {}, and you have `{}`",
                names.join(" or "),
                caller.role
            ))
        }
    }
}
