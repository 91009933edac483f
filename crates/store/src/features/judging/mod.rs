//! What the judge has to do, and how far it has got.
//!
//! There is no queue. A trace holds its own judgements, so what is to do can always be worked out
//! again.

pub(crate) mod budget;
mod health;
mod obstacles;
pub(crate) mod rubrics;
mod sessions;
pub(crate) mod table;

use self::obstacles::{Obstacle, Obstacles};
use crate::engine::{QueryContext, View};
use crate::query::is_readable_sql;
use crate::query::with_pasted_context;
use std::collections::HashMap;
use tellwhy_templates::Cut;

use serde::{Deserialize, Serialize};
use tellwhy_api::{Pick, Plan};
use tellwhy_model::{Condition, JudgeStatus, Money, Trace, TraceId, Usage};
use tellwhy_pipeline::Pipeline;
use tellwhy_quality::{About, Rubric, Sampling, Section};
use tellwhy_storage::catalog::Seq;
use tellwhy_storage::load;

use self::budget::DAY;
use crate::{Error, ProjectId, Reader, Result};

const CURSOR: &str = "judge_cursor";
const TRACES_A_STEP: Seq = 1000;
const MAX_PICKS: usize = 200_000;
/// In the background, a judgement that fails for a passing reason is tried this often.
const ATTEMPTS: usize = 3;

/// All that was settled before `seq` has been seen. What arrived before `since` is history, even if it is settled again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct JudgeCursor {
    seq: Seq,
    since: i64,
    /// The sessions whose last trace arrived before this have been seen.
    #[serde(default)]
    sessions_until: i64,
}

#[derive(Deserialize)]
struct Candidate {
    seq: Seq,
    trace_id: TraceId,
    stratum: u64,
    /// If it stands for its session: that session's id, and how many traces it has.
    #[serde(default)]
    session_id: Option<String>,
    #[serde(default)]
    turns: Option<u64>,
}

impl Candidate {
    /// A session is drawn by its own id, so that one which goes on stays in the sample.
    fn drawn_by(&self) -> TraceId {
        let of_session = |id: &String| {
            tellwhy_model::sha256(id.as_bytes())
                .first_chunk()
                .copied()
                .map(TraceId)
        };
        self.session_id
            .as_ref()
            .and_then(of_session)
            .unwrap_or(self.trace_id)
    }
}

/// What is settled from now on is judged in the background.
pub(crate) async fn begin(pipeline: &Pipeline, project: ProjectId) -> Result<()> {
    let cursor = JudgeCursor {
        seq: pipeline.catalog.snapshot(project).await?.next_seq,
        since: pipeline.now().0,
        sessions_until: pipeline.now().0,
    };
    Ok(pipeline
        .catalog
        .set_setting(project, CURSOR, Some(&serde_json::to_string(&cursor)?))
        .await?)
}

impl Reader {
    /// With no `names`, the rubrics are those of the settings. With no `rate`, so is that.
    pub async fn plan_history(
        &self,
        filter: &[Condition],
        names: &[String],
        rate: Option<f64>,
    ) -> Result<Plan> {
        let context = self.context().await?;
        let judge = &self.project.settings.judge;
        if judge.model.is_empty() {
            return Err(Error::Invalid(
                "no judge is set; set one with `tellwhy settings judge.model=MODEL judge.url=URL judge.key=KEY`".into(),
            ));
        }
        let traces = context.traces(&self.chosen(&context, filter).await?)?;
        let sampling = Sampling {
            rate: rate.unwrap_or(judge.rate),
            floor: judge.floor,
        };
        self.plan_among(
            &context,
            &traces,
            sampling,
            if names.is_empty() {
                &judge.rubrics
            } else {
                names
            },
        )
        .await
    }

    async fn plan_among(
        &self,
        context: &QueryContext,
        traces: &View,
        sampling: Sampling,
        names: &[String],
    ) -> Result<Plan> {
        let is_readable = is_readable_sql(self.retention);
        let sql = format!(
            "SELECT seq, trace_id, count(*) OVER (PARTITION BY intent) AS stratum FROM {traces} WHERE complete AND {is_readable} ORDER BY seq"
        );
        let (of_sessions, of_traces) = self.rubrics_named(names).await?;
        let mut plan = Plan::free();
        if !of_traces.is_empty() {
            let obstacles = self.obstacles(context, traces).await?;
            plan = self
                .plan(
                    context.rows(&sql).await?,
                    sampling,
                    &of_traces,
                    true,
                    obstacles,
                )
                .await?;
        }
        if !of_sessions.is_empty() {
            let more = self
                .plan_sessions_among(context, traces, sampling, &of_sessions)
                .await?;
            let traces = plan.traces.max(more.traces);
            plan = Plan {
                traces,
                ..plan + more
            };
        }
        Ok(plan)
    }

    /// The current version of each: those that are about sessions, and the others.
    async fn rubrics_named(&self, names: &[String]) -> Result<(Vec<Rubric>, Vec<Rubric>)> {
        let all = self.rubrics().await?;
        let named = |name: &String| {
            let found = all.current().find(|rubric| rubric.name == *name).cloned();
            found.ok_or_else(|| {
                Error::NotFound(format!(
                    "there is no rubric `{name}`; `tellwhy rubrics` lists them"
                ))
            })
        };
        let mut rubrics = names.iter().map(named).collect::<Result<Vec<_>>>()?;
        rubrics.sort_by(|a, b| a.id.cmp(&b.id));
        rubrics.dedup();
        Ok(rubrics
            .into_iter()
            .partition(|rubric| rubric.about == About::Session))
    }

    /// `None` unless new traces are judged in the background.
    async fn cursor(&self) -> Result<Option<JudgeCursor>> {
        let judge = &self.project.settings.judge;
        let saved = self
            .pipeline
            .catalog
            .setting(self.caller.project, CURSOR)
            .await?;
        let saved = saved.filter(|_| !judge.model.is_empty() && judge.rate > 0.0);
        Ok(saved
            .map(|saved| serde_json::from_str(&saved))
            .transpose()?)
    }

    /// The next of the new traces, and the cursor to save once they are judged. `None` if there are none.
    pub async fn plan_new(&self) -> Result<Option<(Plan, JudgeCursor)>> {
        let judge = &self.project.settings.judge;
        let Some(cursor @ JudgeCursor { seq, since, .. }) = self.cursor().await? else {
            return Ok(None);
        };
        let snapshot = self.snapshot().await?;
        let end = snapshot.next_seq.min(seq + TRACES_A_STEP);
        if end <= seq {
            return Ok(None);
        }
        // An intent's stratum is all of it that has arrived on the same day.
        let recent = snapshot
            .only(|segment| segment.last_seq >= seq || segment.written > self.now().0 - 2 * DAY);
        let sql = format!(
            "WITH keyed AS (SELECT *, coalesce(intent, '') AS kind, arrived / {DAY} AS day FROM traces), \
             strata AS (SELECT kind, day, count(*) AS stratum FROM keyed GROUP BY 1, 2) \
             SELECT seq, trace_id, stratum FROM keyed JOIN strata USING (kind, day) \
             WHERE seq >= {seq} AND seq < {end} AND arrived >= {since} AND imported IS NULL AND complete AND {} ORDER BY seq",
            is_readable_sql(self.retention)
        );
        let candidates = self.context_on(&recent)?.rows(&sql).await?;
        let plan = self
            .plan(
                candidates,
                Sampling {
                    rate: judge.rate,
                    floor: judge.floor,
                },
                &self.rubrics_named(&judge.rubrics).await?.1,
                false,
                Obstacles::default(),
            )
            .await?;
        Ok(Some((plan, JudgeCursor { seq: end, ..cursor })))
    }

    pub async fn save_cursor(&self, cursor: JudgeCursor) -> Result<()> {
        let catalog = &self.pipeline.catalog;
        let project = self.caller.project;
        let saved: Option<JudgeCursor> = catalog
            .setting(project, CURSOR)
            .await?
            .map(|saved| serde_json::from_str(&saved))
            .transpose()?;
        // Judging may have been stopped and begun again meanwhile.
        if saved.is_some_and(|saved| saved.since != cursor.since) {
            return Ok(());
        }
        Ok(catalog
            .set_setting(project, CURSOR, Some(&serde_json::to_string(&cursor)?))
            .await?)
    }

    async fn plan(
        &self,
        candidates: Vec<Candidate>,
        sampling: Sampling,
        rubrics: &[Rubric],
        is_asked_for: bool,
        mut obstacles: Obstacles,
    ) -> Result<Plan> {
        let drawn: Vec<_> = candidates
            .iter()
            .filter_map(|trace| {
                Some((
                    trace.seq,
                    (
                        sampling.weight(trace.drawn_by(), trace.stratum)?,
                        trace.turns.unwrap_or(1),
                    ),
                ))
            })
            .collect();
        if drawn.len() > MAX_PICKS {
            return Err(Error::Invalid(format!(
                "that is over {MAX_PICKS} traces to judge; narrow the filter, or lower the rate"
            )));
        }
        let snapshot = self.snapshot().await?;
        let mut plan = Plan {
            traces: candidates.len() as u64,
            ..Plan::default()
        };
        obstacles.add(Obstacle::NotDrawn, (candidates.len() - drawn.len()) as u64);
        let mut cost = Some(Money::ZERO);
        for drawn in drawn.chunks(TRACES_A_STEP as usize) {
            let weights: HashMap<_, _> = drawn.iter().copied().collect();
            let seqs: Vec<_> = weights.keys().copied().collect();
            let near = self.templates_near(&snapshot, seqs.clone()).await?;
            let recut = self
                .recut_each(&snapshot, near, Cut::Sections, |stored, recut| {
                    Some(with_pasted_context(stored, recut)?.0)
                })
                .await?;
            for row in load::rows(&self.pipeline.files, &snapshot, &seqs).await? {
                let trace = recut.get(&row.seq).unwrap_or(&row.trace);
                let (weight, turns) = weights[&row.seq];
                let (pick, estimates) = self.pick(
                    trace,
                    (weight, turns),
                    rubrics,
                    is_asked_for,
                    &mut obstacles,
                );
                for usage in estimates {
                    plan.calls += 1;
                    plan.input_tokens += usage.input;
                    plan.output_tokens += usage.output;
                    cost = cost
                        .zip(self.price(&self.judge_call("", usage)).await?)
                        .map(|(sum, one)| sum + one);
                }
                plan.picks
                    .extend((!pick.rubrics.is_empty() || !pick.reweigh.is_empty()).then_some(pick));
            }
        }
        // In no order of time, so that a run that is cut short is still a fair sample.
        plan.picks
            .sort_by_cached_key(|pick| tellwhy_model::sha256(&pick.trace_id.0));
        Ok(Plan {
            cost_usd: cost,
            left_out: obstacles.sentences(),
            ..plan
        })
    }

    fn pick(
        &self,
        trace: &Trace,
        (weight, turns): (f64, u64),
        rubrics: &[Rubric],
        is_asked_for: bool,
        obstacles: &mut Obstacles,
    ) -> (Pick, Vec<Usage>) {
        let model = Some(&self.project.settings.judge.model);
        let mut pick = Pick {
            trace_id: trace.id,
            weight,
            rubrics: Vec::new(),
            reweigh: Vec::new(),
        };
        let mut estimates = Vec::new();
        // A verdict on half of the text would be about something that was never said.
        let has_all_text = trace.spans.iter().all(|span| !span.text_erased);
        obstacles.add(Obstacle::NoText, (!has_all_text).into());
        for rubric in rubrics.iter().filter(|_| has_all_text) {
            let mut cases = rubric.cases(trace);
            let lacking = cases
                .last()
                .map_or(Some(Section::Step), |case| rubric.lacks(case));
            cases.retain(|case| rubric.applies_to(case));
            if let Some(section) = lacking.filter(|_| cases.is_empty()) {
                obstacles.add(Obstacle::Lacks(section, rubric.name.clone()), 1);
                continue;
            }
            let made: Vec<_> = trace
                .judgements
                .iter()
                .filter(|made| {
                    made.rubric_id.as_ref() == Some(&rubric.id)
                        && made.judge_model_id.as_ref() == model
                })
                .collect();
            let failures = || {
                made.iter().filter(|made| {
                    !matches!(made.status, JudgeStatus::Scored | JudgeStatus::Reweighed)
                })
            };
            let all_cases = cases.len();
            cases
                .retain(|case| !rubric.has_scored(trace, case, &self.project.settings.judge.model));
            if cases.is_empty() {
                obstacles.add(Obstacle::Scored(rubric.name.clone()), 1);
                let is_lighter = made.iter().all(|made| made.weight > Some(weight));
                pick.reweigh.extend(
                    (is_asked_for && is_lighter && rubric.about != About::Session)
                        .then(|| rubric.id.clone()),
                );
            } else if is_asked_for
                || (failures().count() < ATTEMPTS * all_cases
                    && failures().all(|made| made.status.is_retryable()))
            {
                pick.rubrics.push(rubric.id.clone());
                estimates.extend(cases.iter().map(|case| rubric.estimate(case, turns)));
            }
        }
        (pick, estimates)
    }
}
