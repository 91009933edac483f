//! Who is signed in, in which browser. The catalog has only a hash of each cookie.

use std::time::Duration;

use sqlx::{Any, Executor};
use tellwhy_api::{BrowserSession, Grant, Person};
use tellwhy_model::Time;
use tellwhy_storage::encryption::{random, random_token};

use crate::features::api_keys::hash_of;
use crate::{Caller, Error, ProjectId, Result, Store};

const USER_AGENT_BYTES: usize = 256;

#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    pub holder: Holder,
}

#[derive(Clone, Debug)]
pub enum Holder {
    /// With each of their projects, as they stand now.
    Person(Person, Vec<(ProjectId, String, Grant)>),
    Key(Caller),
}

pub(super) async fn end_all(
    catalog: impl Executor<'_, Database = Any>,
    account: &str,
    but: &str,
) -> Result<()> {
    let delete = sqlx::query("DELETE FROM browser_sessions WHERE account = $1 AND id != $2");
    delete.bind(account).bind(but).execute(catalog).await?;
    Ok(())
}

impl Store {
    /// Gives the cookie's value. `way` is for the audit log.
    pub async fn sign_in(
        &self,
        person: &Person,
        way: &str,
        user_agent: &str,
        life: Duration,
    ) -> Result<String> {
        let update = sqlx::query("UPDATE accounts SET signed_in = $1 WHERE id = $2");
        update
            .bind(self.now().0)
            .bind(&person.id)
            .execute(self.pipeline.catalog.pool())
            .await?;
        self.log_everywhere(person, "sign_in", way).await?;
        self.add_session(&person.id, "", user_agent, life).await
    }

    /// The session ends when the key does.
    pub async fn sign_in_with_key(
        &self,
        key: &str,
        user_agent: &str,
        life: Duration,
    ) -> Result<String> {
        self.add_session("", &hash_of(key), user_agent, life).await
    }

    async fn add_session(
        &self,
        account: &str,
        key_hash: &str,
        user_agent: &str,
        life: Duration,
    ) -> Result<String> {
        let token = random_token()?;
        let now = self.now().0;
        sqlx::query("INSERT INTO browser_sessions VALUES ($1, $2, $3, $4, $5, $6, $7)")
            .bind(hash_of(&token))
            .bind(hex::encode(random::<8>()?))
            .bind(account)
            .bind(key_hash)
            .bind(&user_agent[..user_agent.floor_char_boundary(USER_AGENT_BYTES)])
            .bind(now)
            .bind(now.saturating_add(life.as_nanos() as i64))
            .execute(self.pipeline.catalog.pool())
            .await?;
        Ok(token)
    }

    /// `None` if it is unknown, or has ended.
    pub async fn session_with(&self, token: &str) -> Result<Option<Session>> {
        let select = sqlx::query_as(
            "SELECT id, account, key_hash FROM browser_sessions WHERE hash = $1 AND expires > $2",
        );
        let select = select.bind(hash_of(token)).bind(self.now().0);
        let row: Option<(String, String, String)> =
            select.fetch_optional(self.pipeline.catalog.pool()).await?;
        let Some((id, account, key_hash)) = row else {
            return Ok(None);
        };
        let holder = if account.is_empty() {
            self.caller_with_hash(&key_hash).await?.map(Holder::Key)
        } else {
            let grants = self.accounts().grants(&account).await?;
            let found = self.accounts().find("id", &account).await?;
            found
                .filter(|_| !grants.is_empty())
                .map(|account| Holder::Person(account.person, grants))
        };
        Ok(holder.map(|holder| Session { id, holder }))
    }

    pub async fn sign_out(&self, token: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM browser_sessions WHERE hash = $1");
        delete
            .bind(hash_of(token))
            .execute(self.pipeline.catalog.pool())
            .await?;
        Ok(())
    }

    /// The latest 100.
    pub async fn sessions_of(&self, person: &Person, current: &str) -> Result<Vec<BrowserSession>> {
        let select = sqlx::query_as(
            "SELECT id, user_agent, created, expires FROM browser_sessions WHERE account = $1 AND expires > $2 ORDER BY created DESC LIMIT 100",
        );
        let select = select.bind(&person.id).bind(self.now().0);
        let rows: Vec<(String, String, i64, i64)> =
            select.fetch_all(self.pipeline.catalog.pool()).await?;
        let each = rows
            .into_iter()
            .map(|(id, user_agent, created, expires)| BrowserSession {
                is_current: id == current,
                id,
                user_agent,
                created_time: Time(created),
                expires_time: Time(expires),
            });
        Ok(each.collect())
    }

    pub async fn end_session(&self, person: &Person, id: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM browser_sessions WHERE account = $1 AND id = $2");
        let delete = delete.bind(&person.id).bind(id.replace('\0', ""));
        match delete
            .execute(self.pipeline.catalog.pool())
            .await?
            .rows_affected()
        {
            0 => Err(Error::NotFound(
                "you have no such session; it may have ended already".into(),
            )),
            _ => Ok(()),
        }
    }
}
