//! The keys that callers present.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Role, Time};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ApiKey {
    pub id: String,
    pub name: String,
    pub role: Role,
    pub tenant: Option<String>,
    pub created_time: Time,
    pub revoked_time: Option<Time>,
    pub expires_time: Option<Time>,
    /// To within a minute.
    pub last_used_time: Option<Time>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    /// Whose it is, for the audit log.
    pub name: String,
    pub role: Role,
    /// Binds it to one tenant.
    pub tenant: Option<String>,
    /// By default, it never expires.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_time: Option<Time>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ShownKey {
    /// It is shown only now: the store keeps its hash.
    pub key: String,
    #[serde(flatten)]
    pub about: ApiKey,
}
