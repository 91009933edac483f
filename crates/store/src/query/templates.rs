//! Each template with its versions, from a sample of the traces of each release.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;
use tellwhy_api::{Template, TemplateList, TemplateVersion, VersionScore};
use tellwhy_diff::{Edit, word_difference};
use tellwhy_model::{
    Condition, Dimension, Fingerprint, Money, Scale, Span, TextState, Time, Trace, TraceId,
    TraceScore,
};
use tellwhy_templates::Rendered;

use super::Reader;
use super::prompts::{IS_SMALL, WANTED, Wanted};
use crate::Result;

const OF_A_RELEASE: usize = 300;
const MOST_SAMPLED: usize = 3000;
/// Among this many calls, a text that comes once is no version.
const MANY_CALLS: usize = 10;
const MOST_VERSIONS: usize = 100;
/// Two texts that are in use at once are one template if this much of them is the same.
const ALIKE: f64 = 0.5;

#[derive(Deserialize)]
struct Sampled {
    #[serde(flatten)]
    wanted: Wanted,
    stratum: String,
    of_stratum: u64,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Declared(String),
    /// The feature, and how far from the end of its trace the call is.
    Inferred(Option<String>, usize),
}

type Site = (Option<String>, Name);
type VersionKey = (Option<String>, Option<Fingerprint>);

/// One trace's use of a version.
struct Use {
    trace: TraceId,
    span: tellwhy_model::SpanId,
    time: Time,
    weight: f64,
    release: Option<String>,
    cost: Option<Money>,
    is_unpriced: bool,
    /// Each score's name and version, value and weight.
    scores: Vec<((String, String), f64, f64)>,
}

#[derive(Default)]
struct Version {
    texts: [Option<String>; 2],
    uses: Vec<Use>,
}

type Sites = BTreeMap<Site, BTreeMap<VersionKey, Version>>;

impl Reader {
    pub async fn templates(&self, filter: &[Condition]) -> Result<TemplateList> {
        let snapshot = self.snapshot().await?;
        let context = self.context_on(&snapshot)?;
        let traces = context.traces(&self.chosen(&context, filter).await?)?;
        let sql = format!(
            "WITH kinds AS (
                SELECT {WANTED}, draw, concat(release, '/', template_version) AS period, concat(service, '/', release, '/', template, '/', template_version) AS stratum
                FROM {traces} WHERE (model_calls > 0 OR template IS NOT NULL) AND {IS_SMALL}),
            placed AS (SELECT *, row_number() OVER (PARTITION BY stratum ORDER BY draw) AS place FROM kinds),
            counts AS (SELECT stratum, count(*) AS of_stratum FROM kinds GROUP BY 1)
            SELECT seq, size, period, stratum, of_stratum FROM counts JOIN placed USING (stratum) WHERE place <= {OF_A_RELEASE} ORDER BY place, seq DESC LIMIT {MOST_SAMPLED}"
        );
        let sample: Vec<Sampled> = context.rows(&sql).await?;
        let mut taken = HashMap::<_, u64>::new();
        sample
            .iter()
            .for_each(|one| *taken.entry(&one.stratum).or_default() += 1);
        let weights: HashMap<_, _> = sample
            .iter()
            .map(|one| {
                (
                    one.wanted.seq,
                    one.of_stratum as f64 / taken[&one.stratum] as f64,
                )
            })
            .collect();
        let wanted: Vec<_> = sample.into_iter().map(|one| one.wanted).collect();

        let learnt = self.learn(&snapshot, wanted.clone()).await?;
        let project = self.project.clone();
        let visit = move |(sites, count): &mut (Sites, u64),
                          one: &Wanted,
                          prompts: tellwhy_templates::Prompts| {
            *count += 1;
            add(
                sites,
                prompts.trace,
                learnt.render(prompts, &project.rules.hasher),
                weights[&one.seq],
            );
        };
        let (sites, sampled_traces) = self
            .visit_prompts(&snapshot, wanted, Default::default(), visit)
            .await?;
        let mut templates: Vec<_> = tokio::task::spawn_blocking(|| {
            joined(sites).into_iter().flat_map(templates_of).collect()
        })
        .await?;
        templates.sort_by_key(|template| {
            Reverse(
                template
                    .versions
                    .iter()
                    .map(|version| version.traces)
                    .sum::<u64>(),
            )
        });

        let mut shown = BTreeSet::new();
        for version in templates
            .iter_mut()
            .flat_map(|template| &mut template.versions)
        {
            if self.caller.role.reads_text() {
                shown.extend(version.hash.map(|_| version.example_trace_id));
            } else {
                (version.system, version.user, version.words) = Default::default();
            }
        }
        self.log_read(
            "read_templates",
            shown.into_iter().map(|id| (id, TextState::Kept)),
        )
        .await?;
        Ok(TemplateList {
            templates,
            sampled_traces,
            traces: context.count(&traces).await?,
        })
    }
}

fn add(sites: &mut Sites, trace: &Trace, calls: Vec<Rendered>, weight: f64) {
    let dimensions = trace.dimensions();
    let dimension = |span: &Span, name| span.dimension(name, &dimensions).cloned();
    let scores = TraceScore::all(&trace.all_scores());
    let scores = scores
        .iter()
        .filter(|score| !score.latest.is_signal())
        .filter_map(|score| {
            Some((
                (score.latest.name.clone(), score.latest.version()),
                score.number()?,
                score.latest.weight.unwrap_or(1.0),
            ))
        });
    let mut add = |span: &Span, name, hash, texts| {
        let is_other = span
            .template_other_than(dimensions.get(&Dimension::Template))
            .is_some();
        let version = if is_other {
            span.dimensions.get(&Dimension::TemplateVersion).cloned()
        } else {
            dimension(span, Dimension::TemplateVersion)
        };
        let version = sites
            .entry((dimension(span, Dimension::Service), name))
            .or_default()
            .entry((version, hash))
            .or_insert(Version {
                texts,
                uses: Vec::new(),
            });
        if version
            .uses
            .last()
            .is_none_or(|last| last.trace != trace.id)
        {
            let cost = span.charge.as_ref().and_then(|charge| charge.cost);
            version.uses.push(Use {
                trace: trace.id,
                span: span.id,
                time: trace.start(),
                weight,
                release: dimension(span, Dimension::Release),
                cost,
                is_unpriced: (span.charge.as_ref())
                    .is_some_and(|charge| charge.basis == tellwhy_model::CostBasis::Unpriced),
                scores: scores.clone().collect(),
            });
        }
    };
    let mut declared = BTreeSet::new();
    for Rendered {
        span,
        position,
        system,
        user,
        hash,
    } in calls
    {
        let hash = (system.is_some() || user.is_some()).then_some(hash);
        match dimension(span, Dimension::Template) {
            // With one template in the trace, it is that of the answer, and other calls have their own.
            Some(id)
                if declared.insert(id.clone())
                    || span.dimensions.contains_key(&Dimension::Template) =>
            {
                add(span, Name::Declared(id), hash, [system, user])
            }
            _ if hash.is_some() => add(
                span,
                Name::Inferred(dimensions.get(&Dimension::Feature).cloned(), position),
                hash,
                [system, user],
            ),
            _ => {}
        }
    }
    for span in &trace.spans {
        if let Some(id) = span
            .dimensions
            .get(&Dimension::Template)
            .filter(|id| declared.insert((*id).clone()))
        {
            add(span, Name::Declared(id.clone()), None, Default::default());
        }
    }
}

/// A call that only some traces make moves the others' places. Each text goes to the earliest place that it has.
fn joined(sites: Sites) -> Sites {
    let mut homes = HashMap::new();
    let mut joined = Sites::new();
    for ((service, name), versions) in sites.into_iter().rev() {
        for (key, Version { texts, uses }) in versions {
            let home = match &name {
                Name::Inferred(feature, _) => homes
                    .entry((service.clone(), feature.clone(), key.1))
                    .or_insert(name.clone())
                    .clone(),
                Name::Declared(_) => name.clone(),
            };
            joined
                .entry((service.clone(), home))
                .or_default()
                .entry(key)
                .or_insert(Version {
                    texts,
                    uses: Vec::new(),
                })
                .uses
                .extend(uses);
        }
    }
    joined
}

fn text_of(version: &TemplateVersion) -> String {
    [&version.system, &version.user]
        .into_iter()
        .flatten()
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn templates_of(
    ((service, name), mut versions): (Site, BTreeMap<VersionKey, Version>),
) -> Vec<Template> {
    // Traces whose text is gone count for the first text of their version.
    let textless: Vec<_> = versions
        .keys()
        .filter(|(_, hash)| hash.is_none())
        .cloned()
        .collect();
    for key in textless {
        let with_text = versions
            .iter()
            .filter(|((version, hash), _)| *version == key.0 && hash.is_some());
        if let Some(first) = with_text
            .min_by_key(|(_, version)| version.uses.iter().map(|one| one.time).min())
            .map(|(key, _)| key.clone())
        {
            let uses = versions.remove(&key).unwrap_or_default().uses;
            versions.entry(first).or_default().uses.extend(uses);
        }
    }
    let mut texts_of = BTreeMap::<Option<String>, usize>::new();
    versions
        .keys()
        .for_each(|(version, _)| *texts_of.entry(version.clone()).or_default() += 1);
    let calls: usize = versions.values().map(|version| version.uses.len()).sum();
    let mut versions: Vec<_> = versions.into_iter().collect();
    versions.retain(|((declared, _), version)| {
        version.uses.len() > 1
            || calls < MANY_CALLS
            || (declared.is_some() && texts_of[declared] == 1)
    });
    versions.sort_by_key(|(_, version)| Reverse(version.uses.len()));
    versions.truncate(MOST_VERSIONS);
    let other_calls = (calls
        - versions
            .iter()
            .map(|(_, version)| version.uses.len())
            .sum::<usize>()) as u64;

    let each = versions.into_iter().filter_map(|(key, version)| {
        let filter = match (&name, &key.0) {
            (Name::Declared(id), Some(declared)) if texts_of[&key.0] == 1 => {
                vec![Condition::equal("template_version", format!("{id}@{declared}")).to_string()]
            }
            _ => Vec::new(),
        };
        summed(key, version, filter)
    });
    let mut versions: Vec<_> = each.collect();
    versions.sort_by_key(|version| version.first_time);

    let mut templates: Vec<Vec<TemplateVersion>> = Vec::new();
    for mut version in versions {
        let mut follows = |earlier: &TemplateVersion| {
            let words = if version.hash.and(earlier.hash).is_some() && version.hash != earlier.hash
            {
                word_difference(&text_of(earlier), &text_of(&version))
            } else {
                Vec::new()
            };
            let same: usize = words
                .iter()
                .filter(|words| words.edit == Edit::Same)
                .map(|words| words.text.len())
                .sum();
            let is_alike =
                same as f64 >= ALIKE * text_of(earlier).len().min(text_of(&version).len()) as f64;
            let follows = matches!(name, Name::Declared(_))
                || is_alike
                || (earlier.last_time <= version.first_time
                    && earlier.releases != version.releases);
            version.words = if follows { words } else { Vec::new() };
            follows
        };
        match templates
            .iter()
            .position(|versions| versions.last().is_some_and(&mut follows))
        {
            Some(place) => templates[place].push(version),
            None => templates.push(vec![version]),
        }
    }
    let each = (1..).zip(templates).map(|(number, mut versions)| {
        versions.reverse();
        let title = match &name {
            Name::Declared(id) => id.clone(),
            Name::Inferred(feature, position) => {
                let step = if *position == 0 {
                    "last call".to_owned()
                } else {
                    format!("call {position} before the last")
                };
                let variant = if number > 1 {
                    format!(" ({number})")
                } else {
                    String::new()
                };
                format!(
                    "{}: {step}{variant}",
                    feature
                        .as_ref()
                        .or(service.as_ref())
                        .map_or("application", String::as_str)
                )
            }
        };
        Template {
            name: title,
            is_inferred: matches!(name, Name::Inferred(..)),
            service: service.clone(),
            versions,
            other_calls: if number == 1 { other_calls } else { 0 },
        }
    });
    each.collect()
}

fn summed(
    (version, hash): VersionKey,
    Version {
        texts: [system, user],
        uses,
    }: Version,
    filter: Vec<String>,
) -> Option<TemplateVersion> {
    let mut scores = BTreeMap::<_, Vec<(f64, f64)>>::new();
    for one in &uses {
        one.scores.iter().for_each(|(key, value, weight)| {
            scores
                .entry(key.clone())
                .or_default()
                .push((*value, weight * one.weight))
        });
    }
    let scores = scores.into_iter().map(|((name, version), mut values)| {
        let scale = Scale::of(&[&values.iter().map(|(value, _)| *value).collect::<Vec<_>>()]);
        values.retain(|(value, _)| scale.is_none_or(|scale| scale.holds(*value)));
        let mean = values
            .iter()
            .map(|(value, weight)| value * weight)
            .sum::<f64>()
            / values.iter().map(|(_, weight)| weight).sum::<f64>();
        VersionScore {
            name,
            version,
            mean,
            traces: values.len() as u64,
        }
    });
    let costs = || uses.iter().filter_map(|one| one.cost);
    let releases: BTreeSet<_> = uses.iter().filter_map(|one| one.release.clone()).collect();
    Some(TemplateVersion {
        version,
        hash,
        filter,
        releases: releases.into_iter().collect(),
        first_time: uses.iter().map(|one| one.time).min()?,
        last_time: uses.iter().map(|one| one.time).max()?,
        sampled_traces: uses.len() as u64,
        traces: uses.iter().map(|one| one.weight).sum::<f64>().round() as u64,
        system,
        user,
        words: Vec::new(),
        scores: scores.filter(|score| score.mean.is_finite()).collect(),
        cost_per_call_usd: costs().sum::<Money>().divided_by(costs().count() as u64),
        unpriced_calls: uses.iter().filter(|one| one.is_unpriced).count() as u64,
        example_trace_id: uses.first()?.trace,
        example_span_id: uses.first()?.span,
    })
}
