//! People, their roles, and how they sign in.

use serde::{Deserialize, Serialize};
use tellwhy_model::{Role, Time};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Person {
    pub id: String,
    pub name: String,
    pub email: String,
    /// False for someone who signs in through the identity provider.
    pub has_password: bool,
}

/// What someone may do in one project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    pub role: Role,
    /// Binds them to one tenant.
    pub tenant: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Membership {
    pub project: String,
    pub role: Role,
    pub tenant: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Member {
    #[serde(flatten)]
    pub person: Person,
    pub role: Role,
    pub tenant: Option<String>,
    /// Their groups at the identity provider give the role, so it cannot be changed here.
    pub is_by_groups: bool,
    pub signed_in_time: Time,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct People {
    pub people: Vec<Member>,
    /// Those that can still be accepted.
    pub invitations: Vec<Invitation>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewInvitation {
    pub email: String,
    pub role: Role,
    pub tenant: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum InvitationKind {
    /// It makes the first account, an admin of every project.
    FirstAdmin,
    /// It gives a role in one project.
    Join,
    /// It sets a new password.
    Reset,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Invitation {
    pub id: String,
    pub kind: InvitationKind,
    /// Null for the first admin, who gives their own.
    pub email: Option<String>,
    pub project: String,
    pub role: Role,
    pub tenant: Option<String>,
    /// Who made it.
    pub who: String,
    pub expires_time: Time,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct InvitationLink {
    /// `/join#TOKEN`, to follow the server's address. It is shown only now, and works once.
    pub path: String,
    /// The whole link, if the server has `--public-url`.
    pub url: Option<String>,
    #[serde(flatten)]
    pub invitation: Invitation,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct OpenedInvitation {
    #[serde(flatten)]
    pub invitation: Invitation,
    /// To join, they then give that account's password, or are signed in to it already.
    pub has_account: bool,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    pub token: String,
    /// For the first admin.
    pub email: Option<String>,
    /// For a new account. It cannot be changed, since labels and the audit log have it.
    pub name: Option<String>,
    /// A new one has at least 10 characters.
    pub password: Option<String>,
}

/// One browser in which someone is signed in.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BrowserSession {
    pub id: String,
    /// What the browser calls itself.
    pub user_agent: String,
    pub created_time: Time,
    pub expires_time: Time,
    pub is_current: bool,
}
