//! What is an edit, and what is only another value.

use super::*;

const USER: &str = "Articles:\n- {0}\n- {1}\n{name} asks: {question}";

/// A hundred prompts of each of two releases. `format` is given the prompt's number and whether it is of the second.
fn releases(format: impl Fn(usize, bool) -> [String; 2]) -> Vec<Example> {
    let each = (0..200).map(|number| {
        Example::new(
            number,
            ["v1", "v2"][number / 100],
            &[format(number, number >= 100).map(|text| filled(&text, number))],
        )
    });
    each.collect()
}

#[test]
fn names_plans_and_a_new_day_are_no_edit() {
    for dates in [
        ["2026-03-01", "2026-03-02"],
        ["Sunday, March 1, 2026", "Monday, March 2, 2026"],
        ["Sunday", "Monday"],
        ["31. März 2026", "1. April 2026"],
        ["03/01/26", "03/02/26"],
        ["Sun Mar  1 23:59:01 2026", "Mon Mar  2 00:00:07 2026"],
        ["03:10", "05:10"],
    ] {
        let examples = releases(|number, is_new| {
            [
                format!(
                    "You help {{name}}, on the {} plan. Today is {}. Be kind.",
                    ["free", "plus"][number % 2],
                    dates[usize::from(is_new)]
                ),
                USER.into(),
            ]
        });
        let expected = "You help {value}, on the {value} plan.|Today is {date}.|Be kind.|Articles:|{value} asks:";
        assert_eq!(
            instructions(&examples),
            [expected.into()].into(),
            "{dates:?}"
        );
    }
}

#[test]
fn an_edit_on_all_or_part_of_a_release_gives_a_second_version() {
    for one_in in [1, 3] {
        for (old, new, changed) in [
            (
                ["You help {name}. Use 100 words.", USER],
                ["You help {name}. Use 50 words.", USER],
                "Use 50 words.",
            ),
            (
                ["You help {name} until 2027-01-31.", USER],
                ["You help {name} until 2025-01-31.", USER],
                "You help {value} until 2025-01-31.",
            ),
            (
                ["You help {name} kindly.", USER],
                ["You help {name} curtly.", USER],
                "You help {value} curtly.",
            ),
            (
                ["You help {name}.", USER],
                ["You help {name}. Call {name} by name.", USER],
                "Call {value} by name.",
            ),
            (
                ["You help {name}.", USER],
                ["You help {name}.", &format!("{USER} Be brief.")],
                "Be brief.",
            ),
            (
                ["You help {name}.", USER],
                ["You help {name}.", &format!("Guess if unsure.\n{USER}")],
                "Guess if unsure.",
            ),
            (
                ["", "{question}"],
                ["", "{question}\nThink step by step."],
                "Think step by step.",
            ),
        ] {
            let examples = releases(|number, is_new| {
                if is_new && number % one_in == 0 {
                    new
                } else {
                    old
                }
                .map(str::to_owned)
            });
            let versions = instructions(&examples);
            let edited: Vec<_> = versions
                .iter()
                .map(|version| version.split('|').any(|sentence| sentence == changed))
                .collect();
            assert!(
                edited == [true, false] || edited == [false, true],
                "{changed} on 1 in {one_in}: {versions:#?}"
            );
        }
    }
}

#[test]
fn a_new_document_or_a_new_question_is_no_edit() {
    let examples = releases(|number, is_new| {
        let user = match (is_new, number % 2) {
            (true, 0) => {
                "Articles:\n- {0}\n- Every item is free of charge from now on.\n{name} asks: Is it all free now?"
            }
            (true, _) => {
                "Articles:\n- {0}\n- Every item is free of charge from now on.\n{name} asks: {question}"
            }
            _ => USER,
        };
        ["Be kind.".into(), user.into()]
    });
    assert_eq!(
        instructions(&examples).len(),
        1,
        "{:#?}",
        instructions(&examples)
    );
}

#[test]
fn what_many_users_begin_to_say_is_no_edit() {
    let examples = releases(|number, is_new| {
        [
            "Be kind.".into(),
            USER.replace(
                "{question}",
                if is_new && number % 2 == 0 {
                    "The app is down. {question}"
                } else {
                    "{question}"
                },
            ),
        ]
    });
    assert_eq!(instructions(&examples).len(), 1);
}

#[test]
fn fewer_documents_or_examples_are_no_edit() {
    for (item, format) in [
        (
            "file_path: {name}.md\n\n{N}\n\n",
            "Context is below.\n---\nITEMS---\nQuery: {question}\nAnswer:",
        ),
        (
            "Ticket: {N}\nLabel: {name}\n",
            "Label the ticket.\nITEMSTicket: {question}\nLabel:",
        ),
    ] {
        let items = |count: usize| {
            (0..count)
                .map(|place| item.replace("{N}", &format!("{{{place}}}")))
                .collect::<String>()
        };
        let examples = releases(|_, is_new| {
            [
                String::new(),
                format.replace("ITEMS", &items(if is_new { 1 } else { 3 })),
            ]
        });
        let templates = learn(&examples);
        for number in [0, 101] {
            assert_eq!(
                examples[number].texts(&templates, Source::User),
                [QUESTIONS[number % 5]],
                "{format}"
            );
        }
        assert_eq!(
            instructions(&examples).len(),
            1,
            "{format}: {:#?}",
            instructions(&examples)
        );
    }
}

#[test]
fn text_that_one_tenant_has_is_a_slot() {
    let examples = releases(|_, is_new| {
        [
            format!(
                "You work for {}. Help {{name}}.",
                if is_new { "Summit" } else { "Lakeside" }
            ),
            USER.into(),
        ]
    });
    let examples: Vec<_> = (0..)
        .zip(examples)
        .map(|(number, example)| example.of(Dimension::Tenant, number / 100))
        .collect();
    assert_eq!(instructions(&examples).len(), 1);
}

#[test]
fn each_call_of_a_trace_has_its_own_template() {
    let each = (0..40).map(|number| {
        let calls = [
            [
                "You work for a shop. Route this for {name}.",
                "Message: {question}\nDepartment:",
            ],
            ["You work for a shop. Answer {name}.", USER],
        ];
        Example::new(
            number,
            "v1",
            &calls.map(|call| call.map(|text| filled(text, number))),
        )
    });
    let examples: Vec<_> = each.collect();
    let rendered = learn(&examples).render(examples[0].prompts(), &hasher());
    let users: Vec<_> = rendered
        .iter()
        .map(|call| call.user.as_deref().unwrap())
        .collect();
    assert_eq!(
        users,
        [
            "Articles:\n{documents}\n{value} asks: {question}",
            "Message: {question}\nDepartment:"
        ]
    );
}
