//! Links that work once: to make the first admin, to join a project, or to set a new password.

use std::time::Duration;

use sqlx::AssertSqlSafe;
use tellwhy_api::{
    Acceptance, Grant, Invitation, InvitationKind, InvitationLink, NewInvitation, OpenedInvitation,
    Person,
};
use tellwhy_model::{Role, Time};
use tellwhy_storage::encryption::{random, random_token};

use super::accounts::{self, Account, checked_email};
use super::passwords::new_hash;
use super::sessions::end_all;
use super::{caller_for, in_words, name_of};
use crate::features::api_keys::hash_of;
use crate::features::api_keys::table::ApiKeyTable;
use crate::{Admin, Caller, Error, ProjectId, Result, Store};

const DAY: Duration = Duration::from_secs(86_400);

/// A test of an invitation, at the time `$2`. One that a key made ends with that key.
const IS_OPEN: &str = "expires > $2 AND NOT EXISTS (SELECT 1 FROM api_keys k WHERE 'key ' || k.id || ' (' || k.name || ')' = who \
    AND (k.revoked != 0 OR (k.expires != 0 AND k.expires <= $2)))";

fn used_up() -> Error {
    Error::NotFound(
        "this link has been used, has expired or was withdrawn; ask an admin for a new one".into(),
    )
}

impl Admin {
    pub(super) async fn invitations(&self) -> Result<Vec<Invitation>> {
        let select = sqlx::query_scalar(AssertSqlSafe(format!(
            "SELECT body FROM invitations WHERE project = $1 AND {IS_OPEN} ORDER BY expires"
        )));
        let select = select.bind(self.caller.project.0).bind(self.now().0);
        let bodies: Vec<String> = select.fetch_all(self.pipeline().catalog.pool()).await?;
        bodies
            .iter()
            .map(|body| Ok(serde_json::from_str(body)?))
            .collect()
    }

    /// It takes the place of an earlier one to the same address.
    pub async fn invite(
        &self,
        NewInvitation {
            email,
            role,
            tenant,
        }: NewInvitation,
    ) -> Result<InvitationLink> {
        let email = checked_email(&email)?;
        let grant = self.grant_to_person(Grant { role, tenant }).await?;
        if self.member(&email).await.is_ok() {
            return Err(Error::Conflict(format!(
                "{email} is in this project already; change their role, or reset their password"
            )));
        }
        self.log("invite", format!("{email}, {}", in_words(&grant)))
            .await?;
        self.add_link(InvitationKind::Join, Some(email), grant, 7 * DAY)
            .await
    }

    pub async fn reset_password(&self, who: &str) -> Result<InvitationLink> {
        let member = self.member(who).await?;
        let person = member.person;
        let is_owner = self.caller.author.is_none();
        if !is_owner && !person.has_password {
            return Err(Error::Invalid(
                "they sign in through the identity provider, and have no password here".into(),
            ));
        }
        // The link opens the whole account, and so would open another admin's project.
        if !is_owner && self.store.accounts().grants(&person.id).await?.len() > 1 {
            return Err(Error::Forbidden(
                "they are in other projects too; run `tellwhy people reset` on the server's machine, with --data and no --key".into(),
            ));
        }
        self.log("reset_password", name_of(&person)).await?;
        let grant = Grant {
            role: member.role,
            tenant: member.tenant,
        };
        self.add_link(InvitationKind::Reset, Some(person.email), grant, DAY)
            .await
    }

    async fn add_link(
        &self,
        kind: InvitationKind,
        email: Option<String>,
        grant: Grant,
        life: Duration,
    ) -> Result<InvitationLink> {
        let projects = self.store.projects().await?;
        let project = projects
            .into_iter()
            .find(|(id, _)| *id == self.caller.project);
        let invitation = Invitation {
            id: hex::encode(random::<4>()?),
            kind,
            email,
            project: project.map(|(_, name)| name).unwrap_or_default(),
            role: grant.role,
            tenant: grant.tenant,
            who: self.caller.name.clone(),
            expires_time: Time(self.now().0 + life.as_nanos() as i64),
        };
        let token = random_token()?;
        let email = invitation.email.as_deref().unwrap_or_default();
        let mut transaction = self.pipeline().catalog.pool().begin().await?;
        // Servers that start together each print a link for the first admin, and any of them must work.
        let delete = sqlx::query(
            "DELETE FROM invitations WHERE project = $1 AND email = $2 AND email != ''",
        );
        delete
            .bind(self.caller.project.0)
            .bind(email)
            .execute(&mut *transaction)
            .await?;
        sqlx::query("INSERT INTO invitations VALUES ($1, $2, $3, $4, $5, $6, $7)")
            .bind(hash_of(&token))
            .bind(&invitation.id)
            .bind(self.caller.project.0)
            .bind(email)
            .bind(&invitation.who)
            .bind(invitation.expires_time.0)
            .bind(serde_json::to_string(&invitation)?)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        // In the fragment, the token reaches no proxy's log.
        Ok(InvitationLink {
            path: format!("/join#{token}"),
            url: None,
            invitation,
        })
    }

    /// By its id or its e-mail address.
    pub async fn withdraw_invitation(&self, given: &str) -> Result<()> {
        let given = given.trim().to_lowercase();
        let is_meant = |one: &Invitation| one.id == given || one.email.as_ref() == Some(&given);
        let invitation = self
            .invitations()
            .await?
            .into_iter()
            .find(is_meant)
            .ok_or_else(|| {
                Error::NotFound(format!(
                    "there is no invitation `{given}`; `tellwhy people` lists them"
                ))
            })?;
        let delete = sqlx::query("DELETE FROM invitations WHERE project = $1 AND id = $2");
        let delete = delete.bind(self.caller.project.0).bind(&invitation.id);
        delete.execute(self.pipeline().catalog.pool()).await?;
        self.log(
            "withdraw_invitation",
            invitation.email.unwrap_or(invitation.id),
        )
        .await
    }
}

impl Store {
    /// An account, or a key that works.
    async fn has_a_way_in(&self) -> Result<bool> {
        Ok(
            self.has_accounts().await?
                || ApiKeyTable(&self.pipeline.catalog).has_live_key().await?,
        )
    }

    /// `None` if someone has a way in already.
    pub async fn invite_first_admin(&self) -> Result<Option<InvitationLink>> {
        if self.has_a_way_in().await? {
            return Ok(None);
        }
        let admin = self.admin(Caller::admin(ProjectId::DEFAULT, "the server"));
        let grant = Grant {
            role: Role::Admin,
            tenant: None,
        };
        Ok(Some(
            admin
                .add_link(InvitationKind::FirstAdmin, None, grant, DAY)
                .await?,
        ))
    }

    /// Someone who is an admin no longer must not come back through a link that they kept.
    pub(super) async fn withdraw_invitations_by(
        &self,
        person: &Person,
        project: ProjectId,
    ) -> Result<()> {
        let delete = sqlx::query("DELETE FROM invitations WHERE project = $1 AND who = $2");
        delete
            .bind(project.0)
            .bind(name_of(person))
            .execute(self.pipeline.catalog.pool())
            .await?;
        Ok(())
    }

    /// With the account that has its address.
    async fn invitation_with(&self, token: &str) -> Result<(Invitation, Option<Account>)> {
        let select = sqlx::query_scalar(AssertSqlSafe(format!(
            "SELECT body FROM invitations WHERE hash = $1 AND {IS_OPEN}"
        )));
        let select = select.bind(hash_of(token.trim())).bind(self.now().0);
        let body: Option<String> = select.fetch_optional(self.pipeline.catalog.pool()).await?;
        let invitation: Invitation = serde_json::from_str(&body.ok_or_else(used_up)?)?;
        let account = match &invitation.email {
            Some(email) => self.accounts().find("email", email).await?,
            // The link is in the server's output, where it must not stay of use once the operator has gone another way.
            None if self.has_a_way_in().await? => {
                return Err(Error::NotFound(
                    "this link ended when the first key or account was made; on the server's machine, run `tellwhy people invite EMAIL --role admin`".into(),
                ));
            }
            None => None,
        };
        Ok((invitation, account))
    }

    pub async fn open_invitation(&self, token: &str) -> Result<OpenedInvitation> {
        let (invitation, account) = self.invitation_with(token).await?;
        Ok(OpenedInvitation {
            invitation,
            has_account: account.is_some(),
        })
    }

    /// `present` is who is signed in already. Gives the person, and the project that they have joined.
    pub async fn accept_invitation(
        &self,
        given: Acceptance,
        present: Option<&Person>,
        address: &str,
    ) -> Result<(Person, String)> {
        let (invitation, known) = self.invitation_with(&given.token).await?;
        let password = given.password.unwrap_or_default();
        let account = match (invitation.kind, known) {
            (InvitationKind::Reset, None) => return Err(used_up()),
            (InvitationKind::Reset, Some(account)) => Account {
                password_hash: new_hash(&password).await?,
                subject: String::new(),
                ..account
            },
            // Any admin can invite any address, so a link alone never opens an account that is there.
            (_, Some(account)) => {
                let email = &account.person.email;
                if present.is_none_or(|present| present.id != account.person.id)
                    && self
                        .person_with_password(email, &password, address)
                        .await?
                        .is_none()
                {
                    return Err(Error::Invalid(format!(
                        "{email} has an account; give its password, or sign in to it and open the link again"
                    )));
                }
                account
            }
            (_, None) => {
                let email =
                    checked_email(&invitation.email.clone().or(given.email).unwrap_or_default())?;
                Account::new(
                    email,
                    &given.name.unwrap_or_default(),
                    new_hash(&password).await?,
                    String::new(),
                )?
            }
        };
        let mut projects = self.projects().await?;
        projects.retain(|(_, name)| {
            invitation.kind == InvitationKind::FirstAdmin || *name == invitation.project
        });
        let grant = Grant {
            role: invitation.role,
            tenant: invitation.tenant,
        };
        let person = &account.person;

        let mut transaction = self.pipeline.catalog.pool().begin().await?;
        let delete = sqlx::query("DELETE FROM invitations WHERE hash = $1")
            .bind(hash_of(given.token.trim()));
        if delete.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Err(used_up());
        }
        account.save(&mut *transaction).await?;
        if invitation.kind == InvitationKind::Reset {
            end_all(&mut *transaction, &person.id, "").await?;
            // The identity provider no longer speaks for them, so their roles are for admins to change.
            let update = sqlx::query("UPDATE memberships SET by_groups = 0 WHERE account = $1");
            update.bind(&person.id).execute(&mut *transaction).await?;
        } else {
            withdraw_stale_links(&mut transaction, person).await?;
            for (project, _) in &projects {
                accounts::grant(&mut *transaction, &person.id, *project, &grant, false).await?;
            }
        }
        transaction.commit().await?;

        let action = if invitation.kind == InvitationKind::Reset {
            "change_password"
        } else {
            "join"
        };
        for (project, _) in projects {
            let detail = format!("{}, by a link from {}", in_words(&grant), invitation.who);
            self.pipeline
                .audit(&caller_for(person, project, grant.clone()), action, detail)
                .await?;
        }
        Ok((account.person, invitation.project))
    }
}

/// Once someone gains a project, no link makes the first admin, and no earlier reset of their password holds: that
/// was made by the admin of another project.
pub(super) async fn withdraw_stale_links(
    catalog: &mut sqlx::AnyConnection,
    person: &Person,
) -> Result<()> {
    let delete = sqlx::query(
        "DELETE FROM invitations WHERE email = '' OR (email = $1 AND project IN (SELECT project FROM memberships WHERE account = $2))",
    );
    delete
        .bind(&person.email)
        .bind(&person.id)
        .execute(catalog)
        .await?;
    Ok(())
}
