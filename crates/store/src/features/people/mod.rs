//! People. An account belongs to the whole store, and has a role in each project that has let it in.

mod accounts;
mod invitations;
mod passwords;
mod sessions;
mod single_sign_on;

use tellwhy_api::{Grant, Member, People, Person};
use tellwhy_model::Role;
use tellwhy_pipeline::Pipeline;

use self::accounts::AccountTable;
pub use self::sessions::{Holder, Session};
pub use self::single_sign_on::Vouched;
use crate::{Admin, Caller, Error, ProjectId, Result, Store};

/// What the audit log calls them.
fn name_of(person: &Person) -> String {
    format!("{} ({})", person.name, person.email)
}

/// The person, acting in one project.
pub fn caller_for(person: &Person, project: ProjectId, grant: Grant) -> Caller {
    Caller {
        project,
        name: name_of(person),
        author: Some(format!("{} (person {})", person.name, person.id)),
        role: grant.role,
        tenant: grant.tenant,
    }
}

fn in_words(Grant { role, tenant }: &Grant) -> String {
    match tenant {
        Some(tenant) => format!("role {role}, tenant {tenant}"),
        None => format!("role {role}"),
    }
}

impl Store {
    fn accounts(&self) -> AccountTable<'_> {
        AccountTable(&self.pipeline.catalog)
    }

    /// Whether an account or a key has ever been made. From then on, nobody is let in without one.
    pub async fn has_credentials(&self) -> Result<bool> {
        let select =
            sqlx::query("SELECT id FROM api_keys UNION ALL SELECT id FROM accounts LIMIT 1");
        let found = select.fetch_optional(self.pipeline.catalog.pool()).await?;
        Ok(found.is_some())
    }

    pub async fn has_accounts(&self) -> Result<bool> {
        self.accounts().any().await
    }

    /// What a person does to their account is logged in each of their projects.
    async fn log_everywhere(&self, person: &Person, action: &str, detail: &str) -> Result<()> {
        for (project, _, grant) in self.accounts().grants(&person.id).await? {
            let caller = caller_for(person, project, grant);
            self.pipeline.audit(&caller, action, detail).await?;
        }
        Ok(())
    }
}

impl Admin {
    pub async fn people(&self) -> Result<People> {
        Ok(People {
            people: self.store.accounts().members(self.caller.project).await?,
            invitations: self.invitations().await?,
        })
    }

    /// By their id or their e-mail address.
    async fn member(&self, given: &str) -> Result<Member> {
        let given = given.trim().to_lowercase();
        let members = self.store.accounts().members(self.caller.project).await?;
        let is_meant = |member: &Member| member.person.id == given || member.person.email == given;
        members.into_iter().find(is_meant).ok_or_else(|| {
            Error::NotFound(format!(
                "this project has nobody called `{given}`; `tellwhy people` lists them"
            ))
        })
    }

    /// An admin cannot change their own role, so a project never loses its last one by a slip.
    async fn other_member(&self, given: &str) -> Result<Member> {
        let member = self.member(given).await?;
        if name_of(&member.person) == self.caller.name {
            return Err(Error::Invalid(
                "nobody can change their own role; ask another admin".into(),
            ));
        }
        Ok(member)
    }

    async fn grant_to_person(&self, grant: Grant) -> Result<Grant> {
        if matches!(grant.role, Role::Ingest | Role::App) {
            return Err(Error::Invalid(format!(
                "`{}` is a role for keys; a person's is `metadata`, `text` or `admin`",
                grant.role
            )));
        }
        self.checked_grant(grant).await
    }

    pub async fn set_role(&self, who: &str, grant: Grant) -> Result<Member> {
        let Member {
            person,
            is_by_groups,
            ..
        } = self.other_member(who).await?;
        if is_by_groups {
            return Err(Error::Invalid(
                "their role comes from their groups; change those at the identity provider, and then sign them out here".into(),
            ));
        }
        let grant = self.grant_to_person(grant).await?;
        let project = self.caller.project;
        accounts::grant(
            self.pipeline().catalog.pool(),
            &person.id,
            project,
            &grant,
            false,
        )
        .await?;
        if grant.role != Role::Admin {
            self.store.withdraw_invitations_by(&person, project).await?;
        }
        self.log(
            "set_role",
            format!("{}, {}", name_of(&person), in_words(&grant)),
        )
        .await?;
        self.member(&person.id).await
    }

    /// With their last project goes their account. If their groups give a role, their next sign-in brings them back.
    pub async fn remove_person(&self, who: &str) -> Result<()> {
        let person = self.other_member(who).await?.person;
        self.store
            .withdraw_invitations_by(&person, self.caller.project)
            .await?;
        self.store
            .accounts()
            .remove(&person, self.caller.project)
            .await?;
        self.log("remove_person", name_of(&person)).await
    }

    pub async fn sign_out_person(&self, who: &str) -> Result<()> {
        let person = self.member(who).await?.person;
        sessions::end_all(self.pipeline().catalog.pool(), &person.id, "").await?;
        self.log("sign_out_person", name_of(&person)).await
    }
}

pub(crate) async fn expire(pipeline: &Pipeline) -> Result<()> {
    for table in ["browser_sessions", "invitations", "attempts"] {
        let delete = sqlx::query(sqlx::AssertSqlSafe(format!(
            "DELETE FROM {table} WHERE expires <= $1"
        )));
        delete
            .bind(pipeline.now().0)
            .execute(pipeline.catalog.pool())
            .await?;
    }
    Ok(())
}
