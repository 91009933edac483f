//! Groups calls by the place in the application that made them, and learns each one's template.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use tellwhy_model::{Dimension, Time};

use crate::calls::{Call, Prompts, SiteKey};
use crate::learn::{Example, Place, learn};
use crate::tree::Node;
use crate::words::{Class, Word, hash_of};

/// Fewer prompts show nothing.
const MIN_EXAMPLES: usize = 3;
/// Of one trace, the last different prompts.
const CALLS_OF_A_TRACE: usize = 6;
/// For one site and period. Past these words, no more are taken once there are that many examples.
const MAX_WORDS: usize = 200_000;
const ENOUGH_EXAMPLES: usize = 12;
const MAX_WORDS_IN_ALL: usize = 6_000_000;
/// System prompts are of one template if their first lines share this much.
const ALIKE: f64 = 0.5;
const OPENING_WORDS: usize = 32;
const MAX_OPENINGS: usize = 64;

/// Takes traces one at a time, and keeps only the hashes of their words.
#[derive(Default)]
pub struct Learner {
    prompts: BTreeMap<SiteKey, Vec<Prompt>>,
    /// For each site and period, how many examples and words it has.
    taken: BTreeMap<(SiteKey, u64), (usize, usize)>,
    words: usize,
}

struct Prompt {
    system: Vec<Word>,
    user: Vec<Word>,
    period: u64,
    time: Time,
    owners: [Option<u64>; 2],
}

/// They hold no text.
#[derive(Default)]
pub struct Templates(BTreeMap<SiteKey, Vec<Site>>);

pub(crate) struct Site {
    /// None for the site of all system prompts that are like no other's.
    opening: Option<HashSet<Word>>,
    /// None where the stored blocks are as good.
    pub system: Option<Node>,
    pub user: Option<Node>,
}

fn opening(system: &[Word]) -> HashSet<Word> {
    let first_line = system
        .iter()
        .take(OPENING_WORDS)
        .take_while(|word| !word.is_newline());
    first_line.copied().chain([Word::EDGE]).collect()
}

fn likeness(a: &HashSet<Word>, b: &HashSet<Word>) -> f64 {
    2.0 * a.intersection(b).count() as f64 / (a.len() + b.len()) as f64
}

impl Learner {
    /// `period` names the trace's cohort or release: a stretch of traffic with which a template may change.
    pub fn add(&mut self, prompts: Prompts, period: &str) {
        let dimensions = prompts.trace.dimensions();
        let user = dimensions
            .get(&Dimension::UserId)
            .or(dimensions.get(&Dimension::SessionId));
        let owners = [user, dimensions.get(&Dimension::Tenant)].map(|owner| owner.map(hash_of));
        let period = hash_of(period);
        for call in prompts
            .calls()
            .filter(|call| !call.is_repeated)
            .take(CALLS_OF_A_TRACE)
        {
            let (examples, words) = self.taken.entry((call.site.clone(), period)).or_default();
            if self.words > MAX_WORDS_IN_ALL || (*words > MAX_WORDS && *examples >= ENOUGH_EXAMPLES)
            {
                continue;
            }
            let length = call.system.words.len() + call.user.words.len();
            *examples += 1;
            *words += length;
            self.words += length;
            let time = prompts.trace.spans[call.span].start;
            self.prompts.entry(call.site).or_default().push(Prompt {
                system: call.system.words,
                user: call.user.words,
                period,
                time,
                owners,
            });
        }
    }

    pub fn finish(self) -> Templates {
        let each = self
            .prompts
            .into_iter()
            .map(|(key, prompts)| (key, sites(prompts)));
        Templates(
            each.filter(|(_, sites)| {
                sites
                    .iter()
                    .any(|site| site.system.is_some() || site.user.is_some())
            })
            .collect(),
        )
    }
}

fn sites(mut prompts: Vec<Prompt>) -> Vec<Site> {
    prompts.sort_by_key(|prompt| prompt.time);
    let mut periods = HashMap::default();
    for prompt in &mut prompts {
        let next = periods.len() as u64;
        prompt.period = *periods.entry(prompt.period).or_insert(next);
    }
    prompts.sort_by_key(|prompt| prompt.period);

    let mut groups: Vec<(Option<HashSet<Word>>, Vec<&Prompt>)> = Vec::new();
    let mut others = Vec::new();
    for prompt in &prompts {
        let own = opening(&prompt.system);
        match groups.iter().position(|(opening, _)| {
            opening
                .as_ref()
                .is_some_and(|opening| likeness(opening, &own) >= ALIKE)
        }) {
            Some(group) => groups[group].1.push(prompt),
            None if groups.len() < MAX_OPENINGS => groups.push((Some(own), vec![prompt])),
            None => others.push(prompt),
        }
    }
    let is_small = |group: &mut (_, Vec<_>)| group.1.len() < MIN_EXAMPLES.max(prompts.len() / 50);
    others.extend(groups.extract_if(.., is_small).flat_map(|(_, group)| group));
    others.sort_by_key(|prompt| (prompt.period, prompt.time));
    groups.extend((others.len() >= MIN_EXAMPLES).then_some((None, others)));
    groups
        .into_iter()
        .map(|(opening, prompts)| site(opening, &prompts))
        .collect()
}

fn site(opening: Option<HashSet<Word>>, prompts: &[&Prompt]) -> Site {
    let [system, user] = [true, false].map(|is_system| {
        let examples = prompts.iter().map(|prompt| Example {
            words: if is_system {
                &prompt.system
            } else {
                &prompt.user
            },
            period: prompt.period as usize,
            user: prompt.owners[0],
            tenant: prompt.owners[1],
        });
        let examples: Vec<_> = examples
            .filter(|example| !example.words.is_empty())
            .collect();
        if examples.len() < MIN_EXAMPLES {
            Node::Empty
        } else {
            learn(&examples, Place::whole(is_system))
        }
    });
    let has_slot = |node: &Node| node.any(&|node| matches!(node, Node::Slot(_)));
    let has_date = prompts
        .iter()
        .flat_map(|prompt| &prompt.system)
        .any(|word| word.class == Class::Date);
    Site {
        opening,
        system: (has_slot(&system) || has_date).then_some(system),
        user: is_template(&user).then_some(user),
    }
}

/// Users' own messages may be alike too, as in "Where is order 7?". A template has labels, lines or whole sentences
/// beside a slot.
fn is_template(user: &Node) -> bool {
    let fixed = |holds: fn(&[Word]) -> bool| {
        user.any(&|node| match node {
            Node::Around { prefix, suffix, .. } => holds(prefix) || holds(suffix),
            Node::Anchor { words, .. } => holds(words),
            _ => false,
        })
    };
    let has_labels = fixed(|words| {
        words
            .iter()
            .any(|word| matches!(word.class, Class::Colon | Class::Newline | Class::Quote))
    });
    let has_sentences = fixed(|words| {
        words.iter().filter(|word| word.is_alphanumeric()).count() >= 2
            && words.iter().any(|word| word.class == Class::FullStop)
    });
    let is_edited = user.any(&|node| matches!(node, Node::Edit { .. }));
    has_labels
        || user.any(&|node| matches!(node, Node::Line { .. }))
        || (has_sentences && (user.has_long_slot() || is_edited))
}

impl Templates {
    /// True if the stored blocks already show all that a template would.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn site_of(&self, call: &Call) -> Option<&Site> {
        let own = opening(&call.system.words);
        let sites = self.0.get(&call.site)?;
        sites.iter().find(|site| {
            site.opening
                .as_ref()
                .is_none_or(|opening| likeness(opening, &own) >= ALIKE)
        })
    }
}
