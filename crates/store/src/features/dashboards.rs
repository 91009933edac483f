//! Dashboards and saved views. A filter may spell out what a user wrote, so they are kept encrypted.

use tellwhy_api::{Chart, Dashboard, Dashboards, SavedView};
use tellwhy_model::Condition;
use tellwhy_monitors::Metric;
use tellwhy_pipeline::Pipeline;

use crate::{Error, ProjectId, Reader, Result};

const SETTING: &str = "dashboards";
const MAX_CHARTS: usize = 40;
const MAX_ADDRESS_BYTES: usize = 16 << 10;
/// Of all that a project has saved.
const MAX_BYTES: usize = 2 << 20;

fn check_filter(filter: &[String]) -> Result<()> {
    Ok(filter
        .iter()
        .try_for_each(|condition| condition.parse::<Condition>().map(drop))?)
}

fn check_chart(chart: &Chart) -> Result<()> {
    match (&chart.metric, &chart.sql) {
        (Some(metric), None) => metric.parse::<Metric>().map(drop).map_err(Error::Invalid)?,
        (None, Some(_)) if chart.by.is_none() => {}
        _ => {
            return Err(Error::Invalid(
                "a chart has either a `metric`, perhaps with `by`, or `sql`".into(),
            ));
        }
    }
    check_filter(&chart.filter)
}

/// The values of an address's parameters, each with its name.
fn parameters(address: &str) -> impl Iterator<Item = (String, String)> {
    let (_, query) = address.split_once('?').unwrap_or_default();
    url::form_urlencoded::parse(query.as_bytes()).into_owned()
}

impl Reader {
    /// A view may name any tenant, and holds whatever was typed on its page. So it takes the right to read all text.
    pub async fn dashboards(&self) -> Result<Dashboards> {
        let mut saved: Dashboards = self
            .pipeline
            .sealed_setting(self.caller.project, SETTING)
            .await?;
        saved
            .dashboards
            .retain(|dashboard| self.tenant.is_none() || dashboard.for_tenants);
        saved
            .views
            .retain(|_| self.tenant.is_none() && self.caller.role.reads_text());
        Ok(saved)
    }

    pub async fn dashboard(&self, name: &str) -> Result<Dashboard> {
        let mut all = self.dashboards().await?.dashboards.into_iter();
        all.find(|dashboard| dashboard.name == name.trim())
            .ok_or_else(|| not_found("dashboard", name))
    }

    pub async fn save_dashboard(&self, mut dashboard: Dashboard) -> Result<Dashboard> {
        dashboard.name = self.checked_name("a dashboard", &dashboard.name)?;
        if dashboard.charts.len() > MAX_CHARTS {
            return Err(Error::Invalid(format!(
                "a dashboard has up to {MAX_CHARTS} charts"
            )));
        }
        check_filter(&dashboard.filter)?;
        for (chart, number) in dashboard.charts.iter().zip(1..) {
            check_chart(chart)
                .map_err(|fault| Error::Invalid(format!("chart {number}: {fault}")))?;
        }
        let name = dashboard.name.clone();
        self.change_saved("save_dashboard", &name, |saved| {
            let old = saved.dashboards.iter().find(|old| old.name == name);
            let revision = old.and_then(|old| old.revision).unwrap_or(0);
            if dashboard.revision.is_some_and(|given| given != revision) {
                return Err(Error::Conflict(format!(
                    "someone else has saved `{name}` meanwhile; open it again, or use another name"
                )));
            }
            dashboard.revision = Some(revision + 1);
            saved.dashboards.retain(|old| old.name != name);
            saved.dashboards.push(dashboard.clone());
            Ok(())
        })
        .await?;
        Ok(dashboard)
    }

    pub async fn delete_dashboard(&self, name: &str) -> Result<()> {
        self.change_saved("delete_dashboard", name, |saved| {
            let place = saved
                .dashboards
                .iter()
                .position(|dashboard| dashboard.name == name);
            saved
                .dashboards
                .remove(place.ok_or_else(|| not_found("dashboard", name))?);
            Ok(())
        })
        .await
    }

    pub async fn save_view(&self, mut view: SavedView) -> Result<SavedView> {
        view.name = self.checked_name("a view", &view.name)?;
        // Anything else could lead a reader to another site.
        let rest = view
            .address
            .strip_prefix('/')
            .filter(|rest| !rest.starts_with(['/', '\\']));
        if rest.is_none_or(|rest| rest.len() > MAX_ADDRESS_BYTES || rest.contains(char::is_control))
        {
            return Err(Error::Invalid("a view's address is that of a page of the web app, without the server: /traces?where=error%3Dtrue".into()));
        }
        self.change_saved("save_view", &view.name, |saved| {
            saved.views.retain(|old| old.name != view.name);
            saved.views.push(view.clone());
            Ok(())
        })
        .await?;
        Ok(view)
    }

    pub async fn delete_view(&self, name: &str) -> Result<()> {
        self.change_saved("delete_view", name, |saved| {
            let place = saved.views.iter().position(|view| view.name == name);
            saved
                .views
                .remove(place.ok_or_else(|| not_found("view", name))?);
            Ok(())
        })
        .await
    }

    async fn change_saved(
        &self,
        action: &str,
        name: &str,
        change: impl FnOnce(&mut Dashboards) -> Result<()>,
    ) -> Result<()> {
        let project = self.caller.project;
        let _one_change = self.pipeline.lock_settling().await?;
        let mut saved: Dashboards = self.pipeline.sealed_setting(project, SETTING).await?;
        change(&mut saved)?;
        saved.dashboards.sort_by(|a, b| a.name.cmp(&b.name));
        saved.views.sort_by(|a, b| a.name.cmp(&b.name));
        if serde_json::to_vec(&saved)?.len() > MAX_BYTES {
            return Err(Error::Invalid(format!(
                "a project's dashboards and views may take {} MiB; delete some",
                MAX_BYTES >> 20
            )));
        }
        self.pipeline
            .set_sealed_setting(project, SETTING, &saved)
            .await?;
        self.log(action, name).await
    }
}

fn not_found(what: &str, name: &str) -> Error {
    Error::NotFound(format!(
        "there is no {what} `{name}`; `tellwhy {what}s` lists them"
    ))
}

/// For an erasure, which holds the settling lock. Views of the user go, and a dashboard gets the pseudonym for their id.
pub(super) async fn forget_user(
    pipeline: &Pipeline,
    project: ProjectId,
    id: &str,
    pseudonym: &str,
) -> Result<()> {
    let mut saved: Dashboards = pipeline.sealed_setting(project, SETTING).await?;
    if saved.views.is_empty() && saved.dashboards.is_empty() {
        return Ok(());
    }
    let names_them = |(name, value): (String, String)| {
        (name == "search" && value == id) || rename_user(&mut [value], id, pseudonym)
    };
    saved
        .views
        .retain(|view| !parameters(&view.address).any(names_them));
    for dashboard in &mut saved.dashboards {
        rename_user(&mut dashboard.filter, id, pseudonym);
        for chart in &mut dashboard.charts {
            rename_user(&mut chart.filter, id, pseudonym);
            if let Some(sql) = chart.sql.as_mut().filter(|sql| sql.contains("user_id")) {
                *sql = sql.replace(&format!("'{id}'"), &format!("'{pseudonym}'"));
            }
        }
    }
    Ok(pipeline
        .set_sealed_setting(project, SETTING, &saved)
        .await?)
}

/// Puts the pseudonym where a filter names the user. False if it does not.
pub(super) fn rename_user(filter: &mut [String], id: &str, pseudonym: &str) -> bool {
    let is_theirs = |one: &Condition| one.field.eq_ignore_ascii_case("user_id") && one.value == id;
    let mut has_named = false;
    for written in filter {
        let parsed = written.parse::<Condition>().ok();
        if let Some(mut condition) =
            parsed.filter(|condition| condition.comparisons().iter().any(is_theirs))
        {
            let theirs = condition
                .comparisons_mut()
                .iter_mut()
                .filter(|one| is_theirs(one));
            theirs.for_each(|one| pseudonym.clone_into(&mut one.value));
            *written = condition.to_string();
            has_named = true;
        }
    }
    has_named
}
