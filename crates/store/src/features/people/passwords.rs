//! Passwords, and the limit on guessing them.

use std::time::Duration;

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tellwhy_api::Person;
use tokio::sync::Semaphore;

use super::accounts::{Account, checked_email};
use super::sessions::end_all;
use crate::features::api_keys::hash_of;
use crate::{Error, Result, Store};

const MIN_CHARACTERS: usize = 10;
const MAX_BYTES: usize = 1024;
/// In one period, an account takes this many wrong passwords from one address, and this many from all. So a stranger
/// does not lock its owner out with a few tries. An address has this many over all accounts.
const TRIES_FROM_AN_ADDRESS: i64 = 10;
const TRIES_OF_AN_ACCOUNT: i64 = 50;
const TRIES_OF_AN_ADDRESS: i64 = 100;
const PERIOD: Duration = Duration::from_secs(15 * 60);
/// Each hash takes 19 MiB and a core.
static HASHING: Semaphore = Semaphore::const_new(2);

async fn hashing<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = HASHING.acquire().await;
    Ok(tokio::task::spawn_blocking(move || (work(), turn).0).await?)
}

pub(super) async fn new_hash(password: &str) -> Result<String> {
    if password.chars().count() < MIN_CHARACTERS || password.len() > MAX_BYTES {
        return Err(Error::Invalid(format!(
            "a password has at least {MIN_CHARACTERS} characters, and up to {MAX_BYTES} bytes"
        )));
    }
    let password = password.to_owned();
    let hash = hashing(move || Argon2::default().hash_password(password.as_bytes())).await?;
    hash.map(|hash| hash.to_string())
        .map_err(|error| Error::Storage(format!("cannot hash the password: {error}")))
}

impl Store {
    /// `address` is the client's. `None` if the e-mail address or the password is wrong.
    pub async fn person_with_password(
        &self,
        email: &str,
        password: &str,
        address: &str,
    ) -> Result<Option<Person>> {
        let Some(email) = checked_email(email)
            .ok()
            .filter(|_| password.len() <= MAX_BYTES)
        else {
            return Ok(None);
        };
        // A try is counted before it is checked, or many at once would all be checked.
        let counters = [
            (format!("address {address}"), TRIES_OF_AN_ADDRESS),
            (format!("pair {address} {email}"), TRIES_FROM_AN_ADDRESS),
            (format!("account {email}"), TRIES_OF_AN_ACCOUNT),
        ];
        for (name, limit) in &counters {
            self.count_try(name, *limit).await?;
        }
        let account = self.accounts().find("email", &email).await?;
        let stored = account
            .as_ref()
            .map(|account| account.password_hash.clone());
        let password = password.to_owned();
        let is_right = hashing(
            move || match PasswordHash::new(&stored.unwrap_or_default()) {
                Ok(hash) => Argon2::default()
                    .verify_password(password.as_bytes(), &hash)
                    .is_ok(),
                // It takes as long, so that the time does not tell who has an account.
                Err(_) => {
                    std::hint::black_box(
                        Argon2::default().hash_password(password.as_bytes()).is_ok(),
                    );
                    false
                }
            },
        );
        if !is_right.await? {
            if let Some(Account { person, .. }) = account {
                // It is not waited for, for the same reason.
                let store = self.clone();
                tokio::spawn(
                    async move { store.log_everywhere(&person, "wrong_password", "").await },
                );
            }
            return Ok(None);
        }
        for (name, _) in &counters {
            let update = sqlx::query("UPDATE attempts SET tries = tries - 1 WHERE name = $1");
            update
                .bind(hash_of(name))
                .execute(self.pipeline.catalog.pool())
                .await?;
        }
        Ok(account.map(|account| account.person))
    }

    async fn count_try(&self, name: &str, limit: i64) -> Result<()> {
        let now = self.now().0;
        let upsert = sqlx::query_as(
            "INSERT INTO attempts VALUES ($1, 1, $2) ON CONFLICT (name) DO UPDATE SET \
             tries = CASE WHEN attempts.expires <= $3 THEN 1 ELSE attempts.tries + 1 END, \
             expires = CASE WHEN attempts.expires <= $3 THEN $2 ELSE attempts.expires END RETURNING tries, expires",
        );
        let upsert = upsert
            .bind(hash_of(name))
            .bind(now + PERIOD.as_nanos() as i64)
            .bind(now);
        let counted: Vec<(i64, i64)> = upsert.fetch_all(self.pipeline.catalog.pool()).await?;
        match counted.into_iter().find(|(tries, _)| *tries > limit) {
            Some((_, end)) => Err(Error::TooManyAttempts(format!(
                "there have been too many wrong passwords; try again in {} min",
                Duration::from_nanos((end - now) as u64)
                    .as_secs()
                    .div_ceil(60)
                    .max(1)
            ))),
            None => Ok(()),
        }
    }

    /// It ends every session of theirs but `session`.
    pub async fn change_password(
        &self,
        person: &Person,
        [current, new]: [&str; 2],
        session: &str,
        address: &str,
    ) -> Result<()> {
        if !person.has_password {
            return Err(Error::Invalid(
                "you sign in through the identity provider, and have no password here".into(),
            ));
        }
        if self
            .person_with_password(&person.email, current, address)
            .await?
            .is_none()
        {
            return Err(Error::Invalid("the current password is wrong".into()));
        }
        let account = Account {
            person: person.clone(),
            password_hash: new_hash(new).await?,
            subject: String::new(),
        };
        let mut transaction = self.pipeline.catalog.pool().begin().await?;
        account.save(&mut *transaction).await?;
        end_all(&mut *transaction, &person.id, session).await?;
        transaction.commit().await?;
        self.log_everywhere(person, "change_password", "").await
    }
}
