//! The one way in for a change.

use axum::Json;
use axum::extract::rejection::{JsonRejection, PathRejection};
use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use serde::{Deserialize, Serialize};
use tellwhy_store::Admin;
use utoipa::ToSchema;

use crate::App;
use crate::access::caller_of;
use crate::error::ApiError;

/// A body whose faults are answered as every other error is.
pub(super) type Body<T> = Result<Json<T>, JsonRejection>;

/// The name in a route's address, likewise.
pub(super) type Name = Result<Path<String>, PathRejection>;

/// Two of them.
pub(super) type Names = Result<Path<(String, String)>, PathRejection>;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Deleted {
    /// Its name.
    pub deleted: String,
}

/// The reply to a change that has nothing more to tell.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Done {}

pub(super) struct Change(pub Admin);

impl FromRequestParts<App> for Change {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, ApiError> {
        Ok(Self(app.store.admin(caller_of(&parts.extensions)?)))
    }
}
