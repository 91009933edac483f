//! The question, the documents and the history, however a prompt lays them out.

use tellwhy_model::{Attributes, SpanRecord, Value};

use super::*;

fn examples(system: &str, user: &str) -> Vec<Example> {
    (0..60)
        .map(|number| {
            Example::new(
                number,
                "v1",
                &[[filled(system, number), filled(user, number)]],
            )
        })
        .collect()
}

#[test]
fn the_question_and_the_documents_are_found_in_any_layout() {
    for (system, user) in [
        (
            "You help {name}.",
            "Articles:\n- {0}\n- {1}\n- {2}\n{name} asks: {question}",
        ),
        (
            "",
            "Use this context.\n\n{0}\n\n{1}\n\n{2}\n\nQuestion: {question}\n\nAnswer:",
        ),
        (
            "",
            "Question: {question}\n1. {0}\n2. {1}\n3. {2}\nAnswer in one line.",
        ),
        ("Be kind.", "- {0}\n- {1}\n- {2}\n\n{question}"),
        ("Answer from these sources:\n{0}\n{1}\n{2}", "{question}"),
        (
            "Du hilfst {name}.",
            "Hilfetexte:\n* {0}\n* {1}\n* {2}\nAnliegen von {name}: {question}\nFasse dich kurz.",
        ),
        (
            "",
            "<docs>\n[a] {0}\n[b] {1}\n[c] {2}\n</docs>\n<q>{question}</q>",
        ),
    ] {
        let examples = examples(system, user);
        let templates = learn(&examples);
        for (number, example) in examples.iter().enumerate() {
            assert_eq!(
                example.texts(&templates, Source::User),
                [QUESTIONS[number % 5]],
                "{user}"
            );
            assert_eq!(
                example.texts(&templates, Source::Retrieved),
                articles(number),
                "{user}"
            );
        }
        assert_eq!(instructions(&examples).len(), 1, "{user}");
    }
}

#[test]
fn text_with_no_spaces_has_a_template_too() {
    let questions = [
        "退款需要几天？",
        "帐篷可以机洗吗？",
        "我的订单到哪里了",
        "能寄到海岛吗？",
    ];
    let articles = [
        "未使用的商品可在四十五天内退货。",
        "退款将在五个工作日内到账。",
        "燃料只能走陆运，不能寄往海岛。",
        "请用冷水清洗，晾干后再收起。",
        "背包享有三年保修。",
    ];
    let prompt = |number: usize| {
        let name = ["小松", "阿柏", "老杨"][number % 3];
        [
            format!(
                "你在为{name}服务。今天是2026年3月{}日。只根据文章回答。",
                1 + number / 20
            ),
            format!(
                "文章：\n- {}\n- {}\n{name}问：{}",
                articles[number % 5],
                articles[(number + 2) % 5],
                questions[number % 4]
            ),
        ]
    };
    let examples: Vec<_> = (0..60)
        .map(|number| Example::new(number, "v1", &[prompt(number)]))
        .collect();
    assert_eq!(
        instructions(&examples),
        ["你在为{value}服务。|今天是{date}。|只根据文章回答。|文章：|{value}问：".into()].into()
    );
    assert_eq!(
        examples[6].texts(&learn(&examples), Source::User),
        [questions[2]]
    );
}

#[test]
fn a_pasted_conversation_is_history() {
    let examples = examples(
        "",
        "So far:\nUser: {0}\nAssistant: {1}\nContext:\n- {2}\n- {0}\nQuestion: {question}",
    );
    let templates = learn(&examples);
    assert!(
        examples[3]
            .texts(&templates, Source::History)
            .concat()
            .contains(articles(3)[1])
    );
    assert_eq!(examples[3].texts(&templates, Source::User), [QUESTIONS[3]]);
}

#[test]
fn messages_that_users_wrote_are_left_whole() {
    for user in [
        "{question}",
        "Where is the order of {name}? Please tell me.",
    ] {
        assert!(
            learn(&examples("You answer for a shop.", user)).is_empty(),
            "{user}"
        );
    }
}

#[test]
fn variables_that_are_sent_name_their_slots_and_say_which_is_the_question() {
    let mut examples = examples("You help {name}.", "First: {0}\nSecond: {question}");
    for (number, example) in examples.iter_mut().enumerate() {
        let variables =
            serde_json::json!({ "customer": NAMES[number % 7], "query": articles(number)[0] });
        let attributes = Attributes::new(vec![(
            "prompt_variables".into(),
            Value::String(variables.to_string()),
        )]);
        example.records.spans.push(SpanRecord {
            attributes,
            ..SpanRecord::default()
        });
    }
    let templates = learn(&examples);
    assert_eq!(
        examples[0].texts(&templates, Source::System)[0],
        "You help {customer}."
    );
    assert_eq!(
        examples[0].texts(&templates, Source::User),
        [articles(0)[0]]
    );
}

#[test]
fn any_prompts_are_cut_without_losing_a_token_or_a_word() {
    let parts = [
        "a",
        "Bé",
        "语",
        "7",
        " ",
        " ",
        "\n",
        "\n\n",
        ". ",
        "?",
        ": ",
        "- ",
        "[",
        "]",
        "\"",
        "Question",
        "context",
        "Assistant:",
        "2026-01-02",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = |most: usize| {
        (0..random.usize(..most))
            .map(|_| parts[random.usize(..parts.len())])
            .collect::<String>()
    };
    for _ in 0..150 {
        let fixed = [text(8), text(8), text(8)];
        let each = (0..16).map(|number| {
            let [system, user] = [3, 14].map(|most| {
                format!(
                    "{}{}{}{}{}",
                    fixed[0],
                    text(most),
                    fixed[1],
                    text(most),
                    fixed[2]
                )
            });
            Example::new(number, ["v1", "v2"][number / 8], &[[system, user]])
        });
        let examples: Vec<_> = each.collect();
        let templates = learn(&examples[2..]);
        for example in &examples {
            let whole = |trace: &Trace, pieces: &Pieces| {
                let blocks = || trace.spans[0].input.iter();
                let text: String = blocks()
                    .flat_map(|block| pieces.text(&block.text).unwrap().split_whitespace())
                    .collect();
                (blocks().filter_map(|block| block.tokens).sum::<u64>(), text)
            };
            for cut in [Cut::Sections, Cut::Slots] {
                let (trace, pieces) = templates.recut(example.prompts(), &hasher(), cut);
                assert_eq!(
                    whole(&trace, &pieces),
                    whole(&example.trace, &example.pieces)
                );
            }
        }
    }
}
