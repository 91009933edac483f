//! Dashboards and saved views. They hold questions and no answers, so each reader sees what their own key allows.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Dashboards {
    pub dashboards: Vec<Dashboard>,
    pub views: Vec<SavedView>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Dashboard {
    pub name: String,
    /// The filter that all its charts share, with the range, such as `since=7d`.
    #[serde(rename = "where")]
    pub filter: Vec<String>,
    pub charts: Vec<Chart>,
    /// Whether keys that are bound to a tenant may open it. They see its filters and SQL, and their own traces' figures.
    pub for_tenants: bool,
    /// It rises with each save. A save that gives an older one is refused, and one that gives none replaces what is there.
    pub revision: Option<u64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Chart {
    pub title: String,
    /// It has either a metric, as `/measure` takes it,
    pub metric: Option<String>,
    /// or a query, whose tables hold only the filters' traces.
    pub sql: Option<String>,
    /// What its metric is grouped by.
    pub by: Option<String>,
    /// Its own filter, on top of the dashboard's.
    #[serde(rename = "where")]
    pub filter: Vec<String>,
    pub shape: ChartShape,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChartShape {
    /// Over time.
    #[default]
    Line,
    /// One for each group, or row.
    Bar,
    Number,
    Table,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SavedView {
    pub name: String,
    /// A page of the web app with its parameters, such as `/traces?where=error%3Dtrue`.
    pub address: String,
}
