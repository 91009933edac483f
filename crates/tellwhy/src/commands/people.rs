//! `tellwhy people`

use anyhow::Result;
use axum::http::Method;
use serde_json::Value as Json;
use tellwhy_model::Role;
use tellwhy_server::api::people::{
    Grant, InvitationKind, InvitationLink, Member, NewInvitation, People,
};

use super::Api;
use crate::cli::one_of;
use crate::client::Call;
use crate::terminal::amounts::{moment, times, zone};
use crate::terminal::{self, Output, Page, Table};

const ROLES: [Role; 3] = [Role::Metadata, Role::Text, Role::Admin];

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the project's people, and who is invited
    List,
    /// Print a link with which someone joins. Once anyone has joined, every request needs a session or a key
    Invite {
        email: String,
        #[command(flatten)]
        grant: GrantArgs,
    },
    /// Change someone's role, at once
    Role {
        email: String,
        #[command(flatten)]
        grant: GrantArgs,
    },
    /// Remove someone from the project, at once
    Remove { email: String },
    /// Sign someone out of every browser
    SignOut { email: String },
    /// Print a link with which someone sets a new password
    Reset { email: String },
    /// Withdraw a link that has not been used
    Withdraw { email: String },
}

#[derive(clap::Args)]
struct GrantArgs {
    /// `metadata` reads all but text; `text` reads all, and reviews; `admin` also makes changes
    #[arg(long, value_parser = one_of(&ROLES, Role::named))]
    role: Role,
    /// Bind them to one tenant
    #[arg(long)]
    tenant: Option<String>,
}

impl Args {
    pub async fn run(self, api: &Api<'_>) -> Result<Output> {
        let done = async |method, path: &[&str], sentence: String| {
            api.show(Call::send(method, path, &())?, |_: Json| Page::of(sentence))
                .await
        };
        match self.action.unwrap_or(Action::List) {
            Action::List => api.show(Call::get(&["people"]), list).await,
            Action::Invite {
                email,
                grant: GrantArgs { role, tenant },
            } => {
                link(
                    api,
                    Call::send(
                        Method::POST,
                        &["invitations"],
                        &NewInvitation {
                            email,
                            role,
                            tenant,
                        },
                    )?,
                )
                .await
            }
            Action::Role {
                email,
                grant: GrantArgs { role, tenant },
            } => {
                let call = Call::send(Method::PUT, &["people", &email], &Grant { role, tenant })?;
                api.show(call, |member: Member| {
                    Page::of(format_args!(
                        "{} now has the role {}.",
                        member.person.name, member.role
                    ))
                })
                .await
            }
            Action::Remove { email } => {
                done(
                    Method::DELETE,
                    &["people", &email],
                    format!("Removed {email}. Keys that they made still work."),
                )
                .await
            }
            Action::SignOut { email } => {
                done(
                    Method::POST,
                    &["people", &email, "sign-out"],
                    format!("Signed {email} out."),
                )
                .await
            }
            Action::Reset { email } => {
                link(
                    api,
                    Call::send(Method::POST, &["people", &email, "reset"], &())?,
                )
                .await
            }
            Action::Withdraw { email } => {
                done(
                    Method::DELETE,
                    &["invitations", &email],
                    format!("Withdrew the link for {email}."),
                )
                .await
            }
        }
    }
}

async fn link(api: &Api<'_>, call: Call) -> Result<Output> {
    api.show(
        call,
        |InvitationLink {
             path,
             url,
             invitation,
         }| {
            let url = url.or(api
                .client
                .server_url()
                .map(|server| format!("{server}{path}")));
            let advice = if url.is_some() {
                ""
            } else {
                ", after the server's address"
            };
            terminal::complain(
                "note",
                &format!(
                    "send this to {}{advice}. It works once, until {} {}",
                    invitation.email.unwrap_or_default(),
                    moment(invitation.expires_time),
                    zone()
                ),
            );
            Page::of(url.unwrap_or(path))
        },
    )
    .await
}

fn list(
    People {
        people,
        invitations,
    }: People,
) -> Page {
    let each = || people.iter();
    let table = Table::default()
        .names("name", each().map(|one| &one.person.name))
        .names("e-mail", each().map(|one| &one.person.email))
        .names(
            "role",
            each().map(|one| {
                format!(
                    "{}{}",
                    one.role,
                    if one.is_by_groups { " (by groups)" } else { "" }
                )
            }),
        )
        .names(
            "tenant",
            each().map(|one| one.tenant.as_deref().unwrap_or_default()),
        )
        .names(
            &times("signed in"),
            each().map(|one| moment(one.signed_in_time)),
        );
    let mut page = match people.is_empty() {
        true => Page::of(
            "This project has no people. `tellwhy people invite EMAIL --role admin` invites one.",
        ),
        false => Page::of_table(table.without_empty_columns()),
    };
    if !invitations.is_empty() {
        let each = || invitations.iter();
        let purposes = each().map(|one| match one.kind {
            InvitationKind::FirstAdmin => "to be the first admin".into(),
            InvitationKind::Join => format!("to join as {}", one.role),
            InvitationKind::Reset => "to set a password".into(),
        });
        let table = Table::default()
            .names(
                "for",
                each().map(|one| one.email.as_ref().unwrap_or(&one.id)),
            )
            .names("link", purposes)
            .names("made by", each().map(|one| &one.who))
            .names(
                &times("expires"),
                each().map(|one| moment(one.expires_time)),
            );
        page.heading("Links not yet used").table(table);
    }
    page
}
