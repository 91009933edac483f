//! `/people` and `/invitations`. A person is named by their id or their e-mail address.

use axum::Json;
use axum::extract::State;
pub use tellwhy_api::{Grant, InvitationKind, InvitationLink, Member, NewInvitation, People};

use super::change::{Body, Change, Done, Name};
use crate::App;
use crate::error::{ApiResult, ErrorBody};

fn with_url(app: &App, link: InvitationLink) -> Json<InvitationLink> {
    let url = app.settings.site.public_url().map(|url| url + &link.path);
    Json(InvitationLink { url, ..link })
}

/// The project's people, and who is invited
#[utoipa::path(
    get, path = "/people", operation_id = "listPeople",
    responses((status = 200, body = People), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn list(Change(admin): Change) -> ApiResult<People> {
    Ok(Json(admin.people().await?))
}

/// Change someone's role, at once
#[utoipa::path(
    put, path = "/people/{id}", operation_id = "setRole", request_body = Grant,
    params(("id" = String, Path)),
    responses((status = 200, body = Member), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn set_role(
    Change(admin): Change,
    id: Name,
    body: Body<Grant>,
) -> ApiResult<Member> {
    Ok(Json(admin.set_role(&id?, body?.0).await?))
}

/// Remove someone from the project
#[utoipa::path(
    delete, path = "/people/{id}", operation_id = "removePerson",
    params(("id" = String, Path)),
    responses((status = 200, body = Done), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn remove(Change(admin): Change, id: Name) -> ApiResult<Done> {
    admin.remove_person(&id?).await?;
    Ok(Json(Done {}))
}

/// Sign someone out of every browser
#[utoipa::path(
    post, path = "/people/{id}/sign-out", operation_id = "signOutPerson",
    params(("id" = String, Path)),
    responses((status = 200, body = Done), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn sign_out(Change(admin): Change, id: Name) -> ApiResult<Done> {
    admin.sign_out_person(&id?).await?;
    Ok(Json(Done {}))
}

/// Make a link with which someone sets a new password
#[utoipa::path(
    post, path = "/people/{id}/reset", operation_id = "resetPassword",
    params(("id" = String, Path)),
    responses((status = 200, body = InvitationLink), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn reset(
    State(app): State<App>,
    Change(admin): Change,
    id: Name,
) -> ApiResult<InvitationLink> {
    Ok(with_url(&app, admin.reset_password(&id?).await?))
}

/// Make a link with which someone joins the project
#[utoipa::path(
    post, path = "/invitations", operation_id = "invite", request_body = NewInvitation,
    responses((status = 200, body = InvitationLink), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn invite(
    State(app): State<App>,
    Change(admin): Change,
    body: Body<NewInvitation>,
) -> ApiResult<InvitationLink> {
    Ok(with_url(&app, admin.invite(body?.0).await?))
}

/// Withdraw a link
#[utoipa::path(
    delete, path = "/invitations/{id}", operation_id = "withdrawInvitation",
    params(("id" = String, Path)),
    responses((status = 200, body = Done), (status = "4XX", body = ErrorBody)),
)]
pub(super) async fn withdraw(Change(admin): Change, id: Name) -> ApiResult<Done> {
    admin.withdraw_invitation(&id?).await?;
    Ok(Json(Done {}))
}
