//! A prompt that is cut into units is the recorded one again, byte for byte.

use fastrand::Rng;
use serde_json::json;
use tellwhy_model::{
    Attributes, Clock, ProjectHasher, Records, SpanId, SpanRecord, Time, TraceId, Value,
};
use tellwhy_replay::{Answered, Recorded, Step};
use tellwhy_settle::Rules;
use tellwhy_templates::Learner;

#[rustfmt::skip]
const SCRAPS: &[&str] = &[
    " ", "  ", "\n", "\n\n", "\r\n", "\t", "\u{a0}", ". ", "?", "。", "\"", "1. ", "- ", "[2] ", "{id}", "{}", "Question: ", "Documents:\n",
    "Be brief.", "é", "答え", "(so.) ", "2026-03-02",
];
const DOCUMENTS: [&str; 3] = [
    "The first document is about the opening hours of the shop.",
    "A second one, in two paragraphs.\n\nIt tells where to park the car.",
    "三つ目の文書は、返品の期限と送料について説明しています。",
];

fn span(number: u8, about: serde_json::Value) -> SpanRecord {
    let fields = about.as_object().into_iter().flatten();
    let attributes = fields.map(|(key, value)| {
        (
            key.clone(),
            Value::String(tellwhy_model::json::into_text(value.clone())),
        )
    });
    let start = 1_772_452_800_000_000_000 + u64::from(number);
    SpanRecord {
        span_id: SpanId([number; 8]),
        start,
        end: start + 1,
        attributes: Attributes::new(attributes.collect()),
        ..SpanRecord::default()
    }
}

fn rules() -> Rules {
    Rules {
        hasher: ProjectHasher::new(b"test"),
        metadata_keys: Default::default(),
        mapped: Vec::new(),
        signals: tellwhy_quality::Signals::new(Default::default()).expect("the defaults are valid"),
    }
}

#[test]
fn a_documents_id_goes_where_the_document_does() {
    let tagged = |places: &[usize]| {
        let each = places
            .iter()
            .map(|place| format!("<doc id=\"kb-{place}\">\n{}\n</doc>\n", DOCUMENTS[*place]));
        format!("Use these.\n{}\nWhen?", each.collect::<String>())
    };
    let hits =
        [0, 1, 2].map(|place| json!({ "id": format!("kb-{place}"), "content": DOCUMENTS[place] }));
    let spans = vec![
        span(
            1,
            json!({ "gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": hits }),
        ),
        span(
            2,
            json!({ "gen_ai.operation.name": "chat", "gen_ai.request.model": "m", "gen_ai.input.messages": [{ "role": "user", "content": tagged(&[0, 1, 2]) }] }),
        ),
    ];
    let settled = Answered::settle(
        TraceId::default(),
        Records {
            spans,
            logs: Vec::new(),
        },
        &rules(),
        Clock {
            arrived: Time::now(),
        },
    );
    let recorded = Recorded::of(settled.prompts(), Step::Answering, &Default::default()).unwrap();
    let edited = tellwhy_replay::edit(&recorded, &["without=kb-0".into()]).unwrap();
    assert_eq!(
        edited.messages[0].texts().collect::<String>(),
        tagged(&[1, 2])
    );
}

#[test]
fn any_prompt_is_given_back_whole() {
    let rules = rules();
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let mut scraps = |most: usize| {
            (0..rng.usize(..most))
                .map(|_| SCRAPS[rng.usize(..SCRAPS.len())])
                .collect::<String>()
        };
        let fixed: Vec<_> = (0..6).map(|_| scraps(6)).collect();
        let traces: Vec<_> = (0..8)
            .map(|number| {
                let system = format!("{}You help visitor{number}{}", fixed[0], fixed[1]);
                let [first, second] = [number % 3, (number + 1) % 3].map(|place| DOCUMENTS[place]);
                let user = format!("{}{first}{}{second}{}Is item {number} {}in stock{}", fixed[2], fixed[3], fixed[4], scraps(3), fixed[5]);
                let messages = json!([{ "role": "system", "content": system }, { "role": "user", "content": user }]);
                let hits = DOCUMENTS.map(|text| json!({ "id": text.len() % 3 + 1, "content": text }));
                let mut spans = vec![span(2, json!({ "gen_ai.operation.name": "chat", "gen_ai.request.model": "m", "gen_ai.input.messages": messages }))];
                spans.extend((seed % 2 == 0).then(|| span(1, json!({ "gen_ai.operation.name": "retrieval", "gen_ai.retrieval.documents": hits }))));
                let settled = Answered::settle(TraceId::default(), Records { spans, logs: Vec::new() }, &rules, Clock { arrived: Time::now() });
                (settled, [system, user])
            })
            .collect();
        let mut learner = Learner::default();
        traces
            .iter()
            .for_each(|(settled, _)| learner.add(settled.prompts(), ""));
        let templates = learner.finish();
        for (settled, sent) in &traces {
            let prompt = Recorded::of(settled.prompts(), Step::Answering, &templates)
                .unwrap()
                .prompt;
            let messages = prompt.map(|prompt| prompt.messages()).unwrap_or_default();
            assert_eq!(
                messages
                    .iter()
                    .flat_map(|message| message.texts())
                    .collect::<Vec<_>>(),
                sent,
                "seed {seed}"
            );
        }
    }
}
