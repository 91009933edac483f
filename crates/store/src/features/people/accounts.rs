//! The rows of accounts, and of their roles.

use sqlx::any::AnyRow;
use sqlx::{Any, AssertSqlSafe, Executor, Row};
use tellwhy_api::{Grant, Member, Person};
use tellwhy_model::{Role, Time};
use tellwhy_storage::catalog::{Catalog, ProjectId};
use tellwhy_storage::encryption::random;

use crate::admin::MAX_NAME_BYTES;
use crate::features::api_keys::is_one_line;
use crate::{Error, Result};

const MAX_EMAIL_BYTES: usize = 254;

pub(super) struct Account {
    pub person: Person,
    /// Each is empty if it has none.
    pub password_hash: String,
    pub subject: String,
}

/// As it is stored and compared.
pub(super) fn checked_email(email: &str) -> Result<String> {
    let email = email.trim().to_lowercase();
    let has_parts = email
        .split_once('@')
        .is_some_and(|(user, host)| !user.is_empty() && !host.is_empty());
    let has_stray =
        email.contains(|letter: char| letter.is_whitespace() || "()<>,;".contains(letter));
    if !has_parts || has_stray || !is_one_line(&email, MAX_EMAIL_BYTES) {
        return Err(Error::Invalid(
            "give one e-mail address, such as name@example.com".into(),
        ));
    }
    Ok(email)
}

impl Account {
    pub(super) fn new(
        email: String,
        name: &str,
        password_hash: String,
        subject: String,
    ) -> Result<Self> {
        if !is_one_line(name, MAX_NAME_BYTES) || name.contains('@') {
            return Err(Error::Invalid(format!(
                "give a name of up to {MAX_NAME_BYTES} bytes on one line, with no `@`"
            )));
        }
        let person = Person {
            id: hex::encode(random::<4>()?),
            name: name.trim().to_owned(),
            email,
            has_password: !password_hash.is_empty(),
        };
        Ok(Self {
            person,
            password_hash,
            subject,
        })
    }

    fn of_row(row: &AnyRow) -> Result<Self> {
        let password_hash: String = row.try_get("argon2")?;
        let person = Person {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            email: row.try_get("email")?,
            has_password: !password_hash.is_empty(),
        };
        Ok(Self {
            person,
            password_hash,
            subject: row.try_get("subject")?,
        })
    }

    /// Of one that is there already, only the way in changes.
    pub(super) async fn save(&self, catalog: impl Executor<'_, Database = Any>) -> Result<()> {
        let upsert = sqlx::query("INSERT INTO accounts VALUES ($1, $2, $3, $4, $5, 0) ON CONFLICT (id) DO UPDATE SET argon2 = $4, subject = $5")
            .bind(&self.person.id)
            .bind(&self.person.email)
            .bind(&self.person.name)
            .bind(&self.password_hash)
            .bind(&self.subject);
        match upsert.execute(catalog).await {
            Err(sqlx::Error::Database(error)) if error.is_unique_violation() => Err(
                Error::Conflict("that account has just been made; try again".into()),
            ),
            done => Ok(done.map(drop)?),
        }
    }
}

fn grant_in(row: &AnyRow) -> Result<Grant> {
    let role = Role::named(&row.try_get::<String, _>("role")?);
    Ok(Grant {
        role: role.ok_or_else(|| Error::damaged("a role in the catalog"))?,
        tenant: Some(row.try_get::<String, _>("tenant")?).filter(|tenant| !tenant.is_empty()),
    })
}

/// A role that an admin has given is not replaced by one from groups.
pub(super) async fn grant(
    catalog: impl Executor<'_, Database = Any>,
    account: &str,
    project: ProjectId,
    grant: &Grant,
    is_by_groups: bool,
) -> Result<()> {
    let upsert = sqlx::query(
        "INSERT INTO memberships VALUES ($1, $2, $3, $4, $5) ON CONFLICT (account, project) \
         DO UPDATE SET role = $3, tenant = $4, by_groups = $5 WHERE memberships.by_groups >= $5",
    );
    upsert
        .bind(account)
        .bind(project.0)
        .bind(grant.role.name())
        .bind(grant.tenant.as_deref().unwrap_or_default())
        .bind(i64::from(is_by_groups))
        .execute(catalog)
        .await?;
    Ok(())
}

pub(super) struct AccountTable<'a>(pub &'a Catalog);

impl AccountTable<'_> {
    pub(super) async fn any(&self) -> Result<bool> {
        let select = sqlx::query("SELECT id FROM accounts LIMIT 1");
        Ok(select.fetch_optional(self.0.pool()).await?.is_some())
    }

    /// `column` is `id`, `email` or `subject`.
    pub(super) async fn find(&self, column: &'static str, value: &str) -> Result<Option<Account>> {
        let select = sqlx::query(AssertSqlSafe(format!(
            "SELECT * FROM accounts WHERE {column} = $1"
        )));
        let row = select.bind(value).fetch_optional(self.0.pool()).await?;
        row.as_ref().map(Account::of_row).transpose()
    }

    /// With each project's name, the oldest project first.
    pub(super) async fn grants(&self, account: &str) -> Result<Vec<(ProjectId, String, Grant)>> {
        let select = sqlx::query(
            "SELECT project, name, role, tenant FROM memberships JOIN projects ON project = id WHERE account = $1 ORDER BY project",
        );
        let rows = select.bind(account).fetch_all(self.0.pool()).await?;
        let each = |row: &AnyRow| {
            Ok((
                ProjectId(row.try_get("project")?),
                row.try_get("name")?,
                grant_in(row)?,
            ))
        };
        rows.iter().map(each).collect()
    }

    pub(super) async fn members(&self, project: ProjectId) -> Result<Vec<Member>> {
        let select = sqlx::query(
            "SELECT * FROM memberships JOIN accounts ON account = id WHERE project = $1 ORDER BY email",
        );
        let rows = select.bind(project.0).fetch_all(self.0.pool()).await?;
        let member = |row: &AnyRow| {
            let Grant { role, tenant } = grant_in(row)?;
            Ok(Member {
                person: Account::of_row(row)?.person,
                role,
                tenant,
                is_by_groups: row.try_get::<i64, _>("by_groups")? == 1,
                signed_in_time: Time(row.try_get("signed_in")?),
            })
        };
        rows.iter().map(member).collect()
    }

    pub(super) async fn remove(&self, person: &Person, project: ProjectId) -> Result<()> {
        const HAS_NO_ROLE: &str = "NOT EXISTS (SELECT 1 FROM memberships WHERE account = $1)";
        let mut transaction = self.0.pool().begin().await?;
        let delete = sqlx::query("DELETE FROM memberships WHERE account = $1 AND project = $2");
        delete
            .bind(&person.id)
            .bind(project.0)
            .execute(&mut *transaction)
            .await?;
        let delete = sqlx::query("DELETE FROM invitations WHERE email = $1 AND project = $2");
        delete
            .bind(&person.email)
            .bind(project.0)
            .execute(&mut *transaction)
            .await?;
        for forget in [
            format!(
                "UPDATE accounts SET email = id, name = '', argon2 = '', subject = '' WHERE id = $1 AND {HAS_NO_ROLE}"
            ),
            format!("DELETE FROM browser_sessions WHERE account = $1 AND {HAS_NO_ROLE}"),
        ] {
            sqlx::query(AssertSqlSafe(forget))
                .bind(&person.id)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }
}
