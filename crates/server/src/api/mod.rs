//! The HTTP API. Each resource has a file here, named as its command is in the binary.

mod account;
pub mod alerts;
pub mod audit;
pub mod backup;
pub mod bill;
pub mod cache;
pub mod calibrate;
mod change;
pub mod comments;
pub mod dashboards;
pub mod datasets;
pub mod diagnose;
pub mod diff;
pub mod disagreements;
pub mod doctor;
pub mod erase;
pub mod experiments;
mod export;
mod fields;
pub mod findings;
mod flush;
pub mod groups;
pub mod imports;
pub mod jobs;
pub mod judge;
pub mod keys;
pub mod measure;
pub mod monitors;
pub mod outliers;
pub mod people;
pub mod playground;
pub mod prices;
pub mod projects;
pub mod prompts;
pub mod prove;
mod read;
mod releases;
pub mod replay;
pub mod reviews;
pub mod scores;
mod series;
pub mod sessions;
pub mod settings;
mod sign_in;
pub mod sql;
mod sso;
pub mod templates;
pub mod tools;
pub mod topics;
pub mod trace;
pub mod traces;
pub mod verify;
mod whoami;

use axum::extract::DefaultBodyLimit;
use axum::routing::get;
use axum::{Json, Router};
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouterExt};
use utoipa_axum::routes;

use crate::App;

pub const PREFIX: &str = "/api/v1";
/// A price list is the largest thing that is sent.
pub const MAX_BODY_BYTES: usize = 16 << 20;

#[derive(OpenApi)]
#[openapi(info(
    title = "tellwhy",
    description = "Traces, diffs and bills of LLM applications. Money is a decimal string. Every question about traces takes `tz`, a time zone such as `Europe/Berlin`, for its dates, days, weeks and months. While some traces are set aside as damaged, each answer about traces also has `missing_data`, a `MissingDataNote`." ), components(schemas(crate::missing_data::MissingDataNote)),
    security((), ("key" = [])))]
struct Document;

pub(crate) fn routes() -> Router<App> {
    let small = DefaultBodyLimit::max(sign_in::MAX_BODY_BYTES);
    let resources = OpenApiRouter::new()
        .routes(routes!(traces::list))
        .routes(routes!(trace::show))
        .routes(routes!(trace::show_span))
        .routes(routes!(groups::list))
        .routes(routes!(sessions::list))
        .routes(routes!(sessions::scores))
        .routes(routes!(diff::of_traces))
        .routes(routes!(diff::of_cohorts))
        .routes(routes!(bill::show))
        .routes(routes!(bill::marginal))
        .routes(routes!(scores::list, scores::add))
        .routes(routes!(judge::plan, judge::run))
        .routes(routes!(judge::health))
        .routes(routes!(judge::test))
        .routes(routes!(judge::rubrics, judge::add_rubric))
        .routes(routes!(calibrate::show))
        .routes(routes!(disagreements::list))
        .routes(routes!(disagreements::trial))
        .routes(routes!(reviews::list))
        .routes(routes!(reviews::show, reviews::save, reviews::delete))
        .routes(routes!(reviews::fill))
        .routes(routes!(reviews::next))
        .routes(routes!(reviews::review))
        .routes(routes!(reviews::skip))
        .routes(routes!(comments::list, comments::add))
        .routes(routes!(comments::delete))
        .routes(routes!(diagnose::show))
        .routes(routes!(diagnose::gate))
        .routes(routes!(prove::plan, prove::start))
        .routes(routes!(prove::list))
        .routes(routes!(prove::show))
        .routes(routes!(prove::cancel))
        .routes(routes!(replay::run))
        .routes(routes!(prompts::list, prompts::add))
        .routes(routes!(prompts::show, prompts::delete))
        .routes(routes!(prompts::history))
        .routes(routes!(prompts::move_label, prompts::remove_label))
        .routes(routes!(prompts::roll_back))
        .routes(routes!(prompts::import))
        .routes(routes!(imports::show, imports::save))
        .routes(routes!(datasets::list))
        .routes(routes!(datasets::show, datasets::share, datasets::delete))
        .routes(routes!(datasets::edit))
        .routes(routes!(datasets::add_file).layer(DefaultBodyLimit::max(datasets::MAX_FILE_BYTES)))
        .routes(routes!(datasets::export))
        .routes(routes!(experiments::list, experiments::start))
        .routes(routes!(experiments::estimate))
        .routes(routes!(experiments::show, experiments::delete))
        .routes(routes!(experiments::runs, experiments::add_runs))
        .routes(routes!(experiments::resume))
        .routes(routes!(experiments::cancel))
        .routes(routes!(experiments::compare))
        .routes(routes!(playground::open, playground::run))
        .routes(routes!(playground::plan))
        .routes(routes!(playground::sample))
        .routes(routes!(findings::list))
        .routes(routes!(findings::show))
        .routes(routes!(alerts::list))
        .routes(routes!(alerts::show))
        .routes(routes!(alerts::resolve))
        .routes(routes!(monitors::list))
        .routes(routes!(monitors::save, monitors::delete))
        .routes(routes!(monitors::preview))
        .routes(routes!(dashboards::list))
        .routes(routes!(
            dashboards::show,
            dashboards::save,
            dashboards::delete
        ))
        .routes(routes!(dashboards::save_view, dashboards::delete_view))
        .routes(routes!(measure::show))
        .routes(routes!(tools::list))
        .routes(routes!(tools::paths))
        .routes(routes!(topics::list, topics::reset))
        .routes(routes!(topics::change))
        .routes(routes!(series::show))
        .routes(routes!(releases::list))
        .routes(routes!(fields::list))
        .routes(routes!(fields::values))
        .routes(routes!(whoami::show))
        .routes(routes!(outliers::list))
        .routes(routes!(cache::show))
        .routes(routes!(templates::list))
        .routes(routes!(doctor::show))
        .routes(routes!(prices::show))
        .routes(routes!(prices::set_file))
        .routes(routes!(prices::set_list))
        .routes(routes!(prices::reprice))
        .routes(routes!(sql::run))
        .routes(routes!(export::run))
        .routes(routes!(flush::run))
        .routes(routes!(settings::show, settings::change))
        .routes(routes!(keys::list, keys::create))
        .routes(routes!(keys::revoke))
        .routes(routes!(keys::rotate))
        .routes(routes!(sign_in::ways, sign_in::sign_in).layer(small))
        .routes(routes!(sign_in::sign_out))
        .routes(routes!(sign_in::invitation).layer(small))
        .routes(routes!(sign_in::join).layer(small))
        .routes(routes!(sso::start))
        .routes(routes!(sso::callback))
        .routes(routes!(account::sessions))
        .routes(routes!(account::end_session))
        .routes(routes!(account::change_password))
        .routes(routes!(people::list))
        .routes(routes!(people::set_role, people::remove))
        .routes(routes!(people::sign_out))
        .routes(routes!(people::reset))
        .routes(routes!(people::invite))
        .routes(routes!(people::withdraw))
        .routes(routes!(projects::list, projects::create))
        .routes(routes!(erase::run))
        .routes(routes!(jobs::list))
        .routes(routes!(jobs::cancel))
        .routes(routes!(verify::run))
        .routes(routes!(backup::run))
        .routes(routes!(audit::list));
    let (router, mut document) = OpenApiRouter::with_openapi(Document::openapi())
        .nest(PREFIX, resources)
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document
        .components
        .get_or_insert_default()
        .add_security_scheme("key", bearer);
    router
        .route(
            &format!("{PREFIX}/openapi.json"),
            get(async move || Json(document)),
        )
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
}
