//! Text that a feature keeps in the catalog: JSON, encrypted with a key for text.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};
use tellwhy_pipeline::Pipeline;
use tellwhy_storage::catalog::KeyId;
use tellwhy_storage::encryption::Seal;

use crate::{Error, ProjectId, Reader, Result};

/// The tables with the columns `text` and `text_key`, and the columns that name a row of each.
const TABLES: [(&str, &str); 9] = [
    ("queues", "id"),
    ("comments", "id"),
    ("held", "project, name, part"),
    ("datasets", "id"),
    ("replays", "project, proof, id"),
    ("prompts", "project, name, version"),
    ("items", "dataset, id, from_version"),
    ("experiments", "id"),
    ("runs", "experiment, item, repetition"),
];
const MAX_NAME_BYTES: usize = 128;
const MARKS: &str = " ._-/:+#()[]&,'!?=";

pub(super) struct Sealed {
    pub text: String,
    pub key: KeyId,
}

impl Sealed {
    pub(super) fn new(seal: &Seal, value: &impl Serialize) -> Result<Self> {
        Ok(Self {
            text: BASE64_STANDARD.encode(seal.seal(serde_json::to_vec(value)?)?),
            key: seal.id,
        })
    }

    pub(super) fn of_row(row: &AnyRow) -> Result<Self> {
        Ok(Self {
            text: row.try_get("text")?,
            key: KeyId(row.try_get("text_key")?),
        })
    }

    fn bytes(&self, seal: &Seal) -> Option<Vec<u8>> {
        seal.open(&BASE64_STANDARD.decode(&self.text).ok()?)
    }
}

impl Reader {
    /// For text that is no tenant's.
    pub(super) async fn seal(&self, value: &(impl Serialize + Sync)) -> Result<Sealed> {
        Sealed::new(
            &*self
                .pipeline
                .keys
                .for_text(self.caller.project, None)
                .await?,
            value,
        )
    }

    /// `None` if its tenant has been erased.
    pub(super) async fn unseal<T: DeserializeOwned>(&self, sealed: &Sealed) -> Result<Option<T>> {
        let Some(seal) = self.pipeline.keys.get(sealed.key).await? else {
            return Ok(None);
        };
        let json = sealed
            .bytes(&seal)
            .ok_or_else(|| Error::damaged("encrypted text in the catalog"))?;
        Ok(Some(serde_json::from_slice(&json)?))
    }

    /// The name of a prompt, a dataset, a dashboard or the like. It may be kept in the clear.
    pub fn checked_name(&self, what: &str, name: &str) -> Result<String> {
        let name = name.trim();
        let is_plain = |letter: char| letter.is_alphanumeric() || MARKS.contains(letter);
        let has_words = name.contains(char::is_alphanumeric);
        if name.len() > MAX_NAME_BYTES || !has_words || !name.chars().all(is_plain) {
            return Err(Error::Invalid(format!(
                "the name of {what} has up to {MAX_NAME_BYTES} letters, digits, spaces and the marks{MARKS}"
            )));
        }
        Ok(name.to_owned())
    }
}

/// Encrypts every such text again, under its key's newest secret.
pub(super) async fn reseal_all(pipeline: &Pipeline) -> Result<()> {
    let pool = pipeline.catalog.pool();
    for (table, names) in TABLES {
        let rows = sqlx::query(AssertSqlSafe(format!("SELECT {names} FROM {table}")));
        let tests = (1..)
            .zip(names.split(", "))
            .map(|(number, name)| format!("{name} = ${number}"));
        let tests: Vec<_> = tests.collect();
        let (is_row, next) = (tests.join(" AND "), tests.len() + 1);
        for name in rows.fetch_all(pool).await? {
            let about = |sql: String| {
                (0..name.len()).fold(sqlx::query(AssertSqlSafe(sql)), |query, column| match name
                    .try_get::<i64, _>(column)
                {
                    Ok(number) => query.bind(number),
                    Err(_) => query.bind(name.try_get::<String, _>(column).unwrap_or_default()),
                })
            };
            let select = about(format!("SELECT text, text_key FROM {table} WHERE {is_row}"));
            let Some(old) = select
                .fetch_optional(pool)
                .await?
                .as_ref()
                .map(Sealed::of_row)
                .transpose()?
            else {
                continue;
            };
            let seal = pipeline.keys.get(old.key).await?;
            let Some((seal, bytes)) = seal
                .as_ref()
                .and_then(|seal| Some((seal, old.bytes(seal)?)))
            else {
                continue;
            };
            let update = about(format!(
                "UPDATE {table} SET text = ${next} WHERE {is_row} AND text = ${}",
                next + 1
            ));
            update
                .bind(BASE64_STANDARD.encode(seal.seal(bytes)?))
                .bind(old.text)
                .execute(pool)
                .await?;
        }
    }
    Ok(())
}

/// The nearest that passes [`Reader::checked_name`], for a name that nobody can be asked to change.
pub(super) fn nearest_name(name: &str) -> String {
    let plain = name.replace(
        |letter: char| !letter.is_alphanumeric() && !MARKS.contains(letter),
        "_",
    );
    let plain = plain[..plain.floor_char_boundary(MAX_NAME_BYTES)].trim();
    if plain.contains(char::is_alphanumeric) {
        plain
    } else {
        "unnamed"
    }
    .to_owned()
}

/// For a client to carry, unread and unchanged, to any server of the store.
pub(super) async fn seal_for_client(
    pipeline: &Pipeline,
    project: ProjectId,
    json: Vec<u8>,
) -> Result<String> {
    let seal = pipeline.keys.for_settings(project).await?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(seal.seal(json)?))
}

/// `None` if it is not from [`seal_for_client`].
pub(super) async fn unseal_from_client<T: DeserializeOwned>(
    pipeline: &Pipeline,
    project: ProjectId,
    sealed: &str,
) -> Result<Option<T>> {
    let seal = pipeline.keys.for_settings(project).await?;
    let json = BASE64_URL_SAFE_NO_PAD
        .decode(sealed)
        .ok()
        .and_then(|bytes| seal.open(&bytes));
    Ok(json.and_then(|json| serde_json::from_slice(&json).ok()))
}
