//! What can go wrong, in the few kinds that a caller treats differently.

use std::fmt::Display;

use datafusion::arrow::error::ArrowError;
use datafusion::error::DataFusionError;
use datafusion::parquet::errors::ParquetError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum Error {
    /// The request is at fault.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Forbidden(String),
    /// It would delete data, or needs some other choice that only a person can make.
    #[error("{0}")]
    Unconfirmed(String),
    /// The same request will do later.
    #[error("{0}")]
    Overloaded(String),
    /// The disk, the catalog or a key is at fault, and may be put right.
    #[error("{0}")]
    Storage(String),
    /// A stored file is not what was written.
    #[error("{0}")]
    Damaged(String),
}

impl Error {
    pub(crate) fn damaged(what: impl Display) -> Self {
        Self::Damaged(format!("{what} is damaged; `tellwhy verify` says what to do"))
    }
}

impl From<tellwhy_model::FilterError> for Error {
    fn from(error: tellwhy_model::FilterError) -> Self {
        Self::Invalid(error.0)
    }
}

/// DataFusion and Parquet wrap what the store reports. Any other fault of theirs in reading is one of the bytes.
fn is_damage(error: &(dyn std::error::Error + 'static)) -> bool {
    let causes = || std::iter::successors(Some(error), |error| error.source());
    match causes().find_map(|cause| cause.downcast_ref::<object_store::Error>()) {
        Some(of_store) => {
            matches!(of_store, object_store::Error::NotFound { .. } | object_store::Error::Precondition { .. })
        }
        None => causes().any(|cause| {
            cause.is::<ParquetError>()
                || cause.is::<postcard::Error>()
                || matches!(cause.downcast_ref(), Some(sqlx::Error::ColumnDecode { .. } | sqlx::Error::Decode(_)))
                || cause.downcast_ref().is_some_and(tokio::task::JoinError::is_panic)
                || matches!(cause.downcast_ref(), Some(ArrowError::ParquetError(_)))
        }),
    }
}

fn of_storage(doing: &str, error: &(dyn std::error::Error + 'static)) -> Error {
    match is_damage(error) {
        true => Error::Damaged(format!("{doing}: {error}; `tellwhy verify` looks for damage")),
        false => Error::Storage(format!("{doing}: {error}")),
    }
}

impl From<DataFusionError> for Error {
    fn from(error: DataFusionError) -> Self {
        match error.find_root() {
            DataFusionError::ResourcesExhausted(_) => Self::Storage(
                "the queries under way need more memory than they may have; ask again, ask about less time, or raise --query-memory-mib".into(),
            ),
            _ => of_storage("a query failed", &error),
        }
    }
}

macro_rules! storage_errors {
    ($($type:ty => $doing:literal,)+) => {$(
        impl From<$type> for Error {
            fn from(error: $type) -> Self {
                of_storage($doing, &error)
            }
        }
    )+};
}

storage_errors! {
    sqlx::Error => "the catalog failed",
    object_store::Error => "a stored file could not be read or written",
    std::io::Error => "a stored file could not be read or written",
    ParquetError => "a segment could not be read or written",
    ArrowError => "a segment could not be read or written",
    serde_json::Error => "a row could not be read or written",
    postcard::Error => "a record could not be read or written",
    tokio::task::JoinError => "background work stopped",
}
