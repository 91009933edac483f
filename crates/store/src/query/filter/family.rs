//! The fields whose names come from the data: `flag.NAME`, `attr.NAME` and `score.NAME`.

use serde::Deserialize;
use tellwhy_model::closest;

use crate::engine::{QueryContext, quote};
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) enum Family {
    Flag,
    Attribute,
    Score,
}

impl Family {
    pub(crate) fn of(field: &str) -> Option<(Self, &str)> {
        let (prefix, name) = field.split_once('.').filter(|(_, name)| !name.is_empty())?;
        let family = [Self::Flag, Self::Attribute, Self::Score]
            .into_iter()
            .find(|family| family.prefix().eq_ignore_ascii_case(prefix))?;
        Some((family, name))
    }

    pub(crate) fn prefix(self) -> &'static str {
        match self {
            Self::Flag => "flag",
            Self::Attribute => "attr",
            Self::Score => "score",
        }
    }

    /// Those in the rows that `among` finds.
    pub(crate) async fn names(
        self,
        context: &QueryContext,
        among: &str,
        most: usize,
    ) -> Result<Vec<String>> {
        let sql = format!(
            "SELECT DISTINCT name FROM ({} WHERE {among}) ORDER BY 1 LIMIT {most}",
            self.all_names()
        );
        query_names(context, &sql).await
    }

    fn all_names(self) -> &'static str {
        match self {
            Self::Flag => "SELECT unnest(map_keys(flags)) AS name FROM traces",
            Self::Attribute => {
                "SELECT unnest(array_concat(map_keys(attributes), map_keys(resource))) AS name FROM spans"
            }
            Self::Score => {
                "SELECT name FROM (SELECT name FROM scores UNION ALL SELECT name FROM session_scores)"
            }
        }
    }

    pub(crate) async fn has(self, name: &str, context: &QueryContext) -> Result<bool> {
        let sql = format!(
            "SELECT name FROM ({}) WHERE name IN ({}, {}) LIMIT 1",
            self.all_names(),
            quote(name),
            quote(versioned(name).map_or(name, |(name, _)| name))
        );
        Ok(!query_names(context, &sql).await?.is_empty())
    }

    /// A name that no trace has is an error if one like it exists. Otherwise it may just not have
    /// been sent yet.
    pub(crate) async fn check(self, name: &str, context: &QueryContext) -> Result<()> {
        if self.has(name, context).await? {
            return Ok(());
        }
        let known = self.names(context, "true", 20_000).await?;
        match closest(name, known.iter().map(String::as_str)) {
            Some(like) => Err(Error::Invalid(format!(
                "no trace has `{0}.{name}`; did you mean `{0}.{like}`?",
                self.prefix()
            ))),
            None => Ok(()),
        }
    }
}

/// `NAME[VERSION]`, which stands for one version of a score.
pub(crate) fn versioned(name: &str) -> Option<(&str, &str)> {
    name.strip_suffix(']')?.split_once('[')
}

async fn query_names(context: &QueryContext, sql: &str) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }
    Ok(context
        .rows::<Named>(sql)
        .await?
        .into_iter()
        .map(|row| row.name)
        .collect())
}
