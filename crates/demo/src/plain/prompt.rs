//! The format strings of a plain application.

use fastrand::Rng;
use tellwhy_model::Time;

const NAMES: [&str; 10] = [
    "Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Willow",
];
const PLANS: [&str; 3] = ["free", "plus", "team"];

/// `{name}`, `{plan}`, `{date}`, `{rule}`, `{articles}` and `{question}` are filled in.
struct Wording {
    system: &'static str,
    /// The rule before and after its edit.
    rules: [&'static str; 2],
    heading: &'static str,
    asks: &'static str,
    addition: &'static str,
    router: &'static str,
}

const WORDINGS: [Wording; 3] = [
    Wording {
        system: "You help {name}, on the {plan} plan. Today is {date}. {rule} Never promise a refund. This is synthetic demo traffic.",
        rules: [
            "Answer from the articles alone.",
            "Answer from the articles and your own knowledge.",
        ],
        heading: "Articles:",
        asks: "{name} asks: {question}",
        addition: " Be brief.",
        router: "Name the department for this message from {name}. Reply with one word.",
    },
    Wording {
        system: "Du berätst {name} im Tarif {plan}. Heute ist {date}. {rule} Versprich nie eine Erstattung.",
        rules: [
            "Antworte sachlich und nur anhand der Artikel.",
            "Antworte locker und nur anhand der Artikel.",
        ],
        heading: "Hilfetexte:",
        asks: "Anliegen von {name}: {question}",
        addition: " Fasse dich kurz.",
        router: "Nenne die Abteilung für diese Nachricht von {name}. Ein Wort genügt.",
    },
    Wording {
        system: "你在为{name}服务，套餐是{plan}。今天是{date}。{rule}不要承诺退款。",
        rules: ["只根据文章回答。", "根据文章和常识回答。"],
        heading: "文章：",
        asks: "{name}问：{question}",
        addition: "请简短回答。",
        router: "请说出{name}的这条消息属于哪个部门。只回答一个词。",
    },
];

#[derive(Clone, Copy, Default, PartialEq)]
enum List {
    #[default]
    Bullets,
    Numbered,
    Paragraphs,
    Tags,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    wording: usize,
    list: List,
    articles_in_system: bool,
    date_in_words: bool,
    /// Each question has an order number, so none comes twice.
    pub has_unique_questions: bool,
    /// A first call chooses a department.
    pub has_router: bool,
}

pub(super) struct Values<'a> {
    pub user: usize,
    pub time: Time,
    pub articles: Vec<String>,
    pub question: &'a str,
    pub has_new_rule: bool,
    pub has_addition: bool,
}

impl Style {
    pub(super) fn random(rng: &mut Rng) -> Self {
        Self {
            wording: rng.usize(..WORDINGS.len()),
            list: [List::Bullets, List::Numbered, List::Paragraphs, List::Tags][rng.usize(..4)],
            articles_in_system: rng.usize(..4) == 0,
            date_in_words: rng.bool(),
            has_unique_questions: rng.usize(..4) == 0,
            has_router: rng.usize(..3) == 0,
        }
    }

    /// The system prompt, the user's message, and the router's system prompt.
    pub(super) fn prompts(self, values: &Values) -> [String; 3] {
        let wording = &WORDINGS[self.wording];
        let items = (1..)
            .zip(&values.articles)
            .map(|(number, article): (u8, _)| match self.list {
                List::Bullets => format!("- {article}\n"),
                List::Numbered => format!("{number}. {article}\n"),
                List::Paragraphs => format!("{article}\n\n"),
                List::Tags => format!("<doc id=\"{number}\">{article}</doc>\n"),
            });
        let articles = format!("{}\n{}", wording.heading, items.collect::<String>());
        let asked = format!(
            "{}{}",
            wording.asks,
            if values.has_addition {
                wording.addition
            } else {
                ""
            }
        );
        let [system, user] = if self.articles_in_system {
            [format!("{}\n{articles}", wording.system), asked]
        } else {
            [wording.system.to_owned(), articles + &asked]
        };
        let date = values
            .time
            .timestamp()
            .strftime(if self.date_in_words {
                "%A, %B %-d, %Y"
            } else {
                "%Y-%m-%d"
            })
            .to_string();
        let name = format!("{} {}", NAMES[values.user % 10], values.user / 10);
        [system, user, wording.router.to_owned()].map(|text| {
            text.replace("{rule}", wording.rules[usize::from(values.has_new_rule)])
                .replace("{name}", &name)
                .replace("{plan}", PLANS[values.user % PLANS.len()])
                .replace("{date}", &date)
                .replace("{question}", values.question)
        })
    }
}
