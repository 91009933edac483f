//! Accounts of people whom an identity provider vouches for.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tellwhy_api::{Grant, Person};
use tellwhy_model::Role;

use super::accounts::{self, Account, checked_email};
use super::invitations::withdraw_stale_links;
use super::sessions::end_all;
use super::{in_words, name_of};
use crate::admin::MAX_NAME_BYTES;
use crate::features::sealed::{seal_for_client, unseal_from_client};
use crate::{Caller, Error, ProjectId, Result, Store};

pub struct Vouched {
    /// The issuer and its id for them, which outlasts a change of address.
    pub subject: String,
    pub email: String,
    /// The provider has verified it, or the browser is signed in to the account that has it.
    pub owns_email: bool,
    pub name: Option<String>,
    /// What their groups give, one for each project.
    pub grants: Vec<(ProjectId, Grant)>,
}

impl Store {
    /// Makes their account if it is new, and sets the roles that their groups give. `None` if they have no role at all.
    pub async fn admit_vouched(&self, vouched: Vouched) -> Result<Option<Person>> {
        let known = self.accounts().find("subject", &vouched.subject).await?;
        let is_new_way_in = known.is_none();
        let account = match known {
            Some(account) => account,
            None => match self.account_for(&vouched).await? {
                Some(account) => account,
                None => return Ok(None),
            },
        };
        let person = &account.person;
        let provider = |project| self.admin(Caller::admin(project, "the identity provider"));
        let mut grants = Vec::new();
        for (project, grant) in vouched.grants {
            grants.push((project, provider(project).grant_to_person(grant).await?));
        }
        let before = self.accounts().grants(&person.id).await?;

        let mut transaction = self.pipeline.catalog.pool().begin().await?;
        account.save(&mut *transaction).await?;
        if is_new_way_in {
            end_all(&mut *transaction, &person.id, "").await?;
        }
        withdraw_stale_links(&mut transaction, person).await?;
        let delete = sqlx::query("DELETE FROM memberships WHERE account = $1 AND by_groups = 1");
        delete.bind(&person.id).execute(&mut *transaction).await?;
        for (project, grant) in &grants {
            accounts::grant(&mut *transaction, &person.id, *project, grant, true).await?;
        }
        transaction.commit().await?;

        let after = self.accounts().grants(&person.id).await?;
        for (project, _, grant) in after.iter().filter(|one| !before.contains(one)) {
            provider(*project)
                .log(
                    "set_role",
                    format!("{}, {}", name_of(person), in_words(grant)),
                )
                .await?;
        }
        for (project, ..) in before {
            let role = after
                .iter()
                .find(|(id, ..)| *id == project)
                .map(|(.., grant)| grant.role);
            if role != Some(Role::Admin) {
                self.withdraw_invitations_by(person, project).await?;
            }
            if role.is_none() {
                provider(project)
                    .log("remove_person", name_of(person))
                    .await?;
            }
        }
        if after.is_empty() {
            self.accounts().remove(person, ProjectId::DEFAULT).await?;
            return Ok(None);
        }
        Ok(Some(account.person))
    }

    async fn account_for(&self, vouched: &Vouched) -> Result<Option<Account>> {
        let email = checked_email(&vouched.email)?;
        match self.accounts().find("email", &email).await? {
            // Whoever set its password may not have owned the address, so the password goes.
            Some(account)
                if vouched.owns_email && !is_same_issuer(&account.subject, &vouched.subject) =>
            {
                Ok(Some(Account {
                    password_hash: String::new(),
                    subject: vouched.subject.clone(),
                    ..account
                }))
            }
            Some(_) => Err(Error::Conflict(format!(
                "another account has the address {email}; sign in to that one first, or remove it from its projects"
            ))),
            None if vouched.grants.is_empty() => Ok(None),
            None => {
                let given = vouched
                    .name
                    .as_deref()
                    .filter(|name| !name.trim().is_empty())
                    .unwrap_or(&email);
                let name = given
                    .split('@')
                    .next()
                    .unwrap_or_default()
                    .replace(char::is_control, " ");
                let name = name[..name.floor_char_boundary(MAX_NAME_BYTES)].trim();
                let name = if name.is_empty() { "unnamed" } else { name };
                Account::new(email.clone(), name, String::new(), vouched.subject.clone()).map(Some)
            }
        }
    }

    /// For a browser to carry from one server to another, unread and unchanged.
    pub async fn seal_for_browser(&self, value: &(impl Serialize + Sync)) -> Result<String> {
        seal_for_client(
            &self.pipeline,
            ProjectId::DEFAULT,
            serde_json::to_vec(value)?,
        )
        .await
    }

    /// `None` if it is not from [`Self::seal_for_browser`].
    pub async fn unseal_from_browser<T: DeserializeOwned>(
        &self,
        sealed: &str,
    ) -> Result<Option<T>> {
        unseal_from_client(&self.pipeline, ProjectId::DEFAULT, sealed).await
    }
}

/// One provider's other subject is another person, who has been given a former colleague's address.
fn is_same_issuer(one: &str, other: &str) -> bool {
    one.split(' ').next() == other.split(' ').next()
}
