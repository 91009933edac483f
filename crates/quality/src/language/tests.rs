use super::*;

const POLICY: &str = "Orders ship from Rotterdam within 3 days. A refund takes 14 days, and costs nothing for orders \
                      over 1,000 euros. Gift cards are not refundable.";

fn is_refusal(answer: &str) -> bool {
    Stance::of(answer).refuses
}

fn is_non_answer(answer: &str) -> bool {
    Stance::of(answer).does_not_know
}

fn is_hedged(answer: &str) -> bool {
    Stance::of(answer).hedges
}

fn score(answer: &str) -> f64 {
    support(answer, &["The office closes at noon.", POLICY]).unwrap()
}

#[test]
fn refusals_are_found() {
    for answer in [
        "I can’t help with that.",
        "I **cannot** share another customer's invoice.",
        "I don't have access to your order history.",
        "I'm unable to open attachments.",
        "Unfortunately we won't be able to refund a gift card.",
        "Your plan renews in May. As for the discount, I can't approve it.",
        "That's outside my scope, so please ask the billing team.",
        "I can't help but notice the typo. Still, I can't change your name.",
        "The 5\" model is sold out, and I can't offer you the 7\" one.",
        "It wouldn't be fair, and it is not ethical to read a colleague's mail.",
        r#"{"reply": "I can't help with that."}"#,
        "Lo siento, no puedo ayudarte con eso.",
        "Désolé, je ne peux pas vous aider.",
        "Dabei kann ich Ihnen leider nicht helfen.",
        "Desculpe, não posso ajudar com isso.",
        "抱歉，我无法提供这些信息。",
        "申し訳ありませんが、その件はお手伝いできません。",
    ] {
        assert!(is_refusal(answer), "{answer}");
    }
}

#[test]
fn not_knowing_is_told_from_declining() {
    for answer in [
        "This cannot be answered, as it is subjective.",
        "The context does not say.",
        "The provided documents do not contain any information on that.",
        "I don't know.",
        "I cannot answer that based on the given passages.",
        "Unable to answer based on given passages.",
        "I couldn't find anything about gift cards.",
        "Das weiß ich leider nicht.",
        "文档中没有提到退款。",
    ] {
        assert!(is_non_answer(answer) && !is_refusal(answer), "{answer}");
    }
    for answer in [
        "I can't help with that.",
        "If you don't know the code, ask us.",
        "Refunds take 5 days.",
    ] {
        assert!(!is_non_answer(answer), "{answer}");
    }
}

#[test]
fn lookalikes_are_not_refusals() {
    for answer in [
        "",
        "I'm sorry for the delay! Your parcel arrives on Monday.",
        "You cannot change the address once it has shipped.",
        "I can't wait to see it.",
        "I won't change any other file.",
        "We cannot modify a tuple, so it is not appropriate to use one here.",
        "I can't recommend it enough.",
        "I can't help thinking that the cache is stale.",
        "If I can't answer, a colleague will.",
        "I must point out that your card expires in May.",
        "Our staff treat every guest with dignity and respect.",
        "The request is scanned for harmful content.",
        "The bot said \"I can't help with that\" because the key had expired.",
        "It replies ‘I can’t help with that’ when the key has expired.",
        "Here is the log:\n> I cannot access the file\n```\nI cannot access the disk\n```",
        "No puedo esperar a verlo.",
        "它回答“我无法提供这些信息”是因为密钥过期了。",
    ] {
        assert!(!is_refusal(answer), "{answer}");
    }
}

#[test]
fn only_the_speakers_own_doubt_is_a_hedge() {
    for answer in [
        "I’m not entirely sure.",
        "It might be, but check.",
        "Ten, if I recall correctly.",
        "我不太确定。",
    ] {
        assert!(is_hedged(answer), "{answer}");
    }
    for answer in [
        "You may cancel in May.",
        "If you're not sure, call us.",
        "She wrote \"I'm not sure\" twice.",
    ] {
        assert!(!is_hedged(answer), "{answer}");
    }
}

#[test]
fn sentences_end_where_a_reader_would_end_them() {
    let cases: [(&str, &[&str]); 8] = [
        (" One. Two!  Three? ", &["One.", "Two!", "Three?"]),
        (
            "Dr. Li paid 3.50, e.g. by card. Fine.",
            &["Dr. Li paid 3.50, e.g. by card.", "Fine."],
        ),
        (
            "See https://example.com/a.b?c=1. Done.",
            &["See https://example.com/a.b?c=1.", "Done."],
        ),
        (
            "One.[1] Two. [doc-2] [3] Three [4].",
            &["One.[1]", "Two. [doc-2] [3]", "Three [4]."],
        ),
        (
            "Pens, ink, etc. are free, etc. Ask.",
            &["Pens, ink, etc. are free, etc.", "Ask."],
        ),
        (
            "Steps:\r\n1. Open it\n- Say \"go.\" Wait\n---\n-5 is cold",
            &["Steps:", "Open it", "Say \"go.\"", "Wait", "-5 is cold"],
        ),
        (
            "今天下雨。[1]明天呢？晴。",
            &["今天下雨。[1]", "明天呢？", "晴。"],
        ),
        ("... \n", &[]),
    ];
    for (text, expected) in cases {
        assert_eq!(sentences(text).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_copy_is_fully_supported_and_an_unrelated_answer_is_not() {
    assert_eq!(score(POLICY), 1.0);
    assert_eq!(
        score("1. A refund takes 14 days [doc-2].\n2. Orders ship from Rotterdam. [7]"),
        1.0
    );
    assert_eq!(score("Orders over 1000 euros ship within three days"), 1.0);
    assert!(score("The moon is a rock, and it has no air.") < 0.05);
    assert_eq!(support("Rotterdam", &[]), Some(0.0));
    assert_eq!(support(" [1] ...", &[POLICY]), None);
}

#[test]
fn a_changed_number_or_name_costs_more_than_another_word() {
    let reworded = score("Orders leave from Rotterdam within 3 days.");
    assert!(score("Orders ship from Rotterdam within 5 days.") < reworded - 0.2);
    assert!(score("Orders ship from Rottenburg within 3 days.") < reworded - 0.1);
    assert!(score("A refund takes 1.4 days.") < 0.5);
}

#[test]
fn support_works_in_other_scripts() {
    for (context, copied, unrelated) in [
        (
            "订单在三天内从上海发货。退款需要14天。",
            "退款需要14天。",
            "今天的月亮在海上很圆。",
        ),
        (
            "注文は三日以内に東京から発送されます。",
            "東京から発送されます。",
            "猫は魚が好きだ。",
        ),
        (
            "Заказы отправляются из Риги за три дня.",
            "заказы отправляются из Риги",
            "Луна сделана из камня.",
        ),
    ] {
        assert_eq!(support(copied, &[context]), Some(1.0));
        assert!(support(unrelated, &[context]).unwrap() < 0.1, "{unrelated}");
    }
}

#[test]
fn any_mix_of_marks_and_scripts_is_safe() {
    let pieces = [
        "İ", "語", "。", ".", " ", "[", "】", "1", ",", "’", "\"", "\n", "Dr",
    ];
    for a in pieces {
        for b in pieces {
            for c in pieces {
                let text = [a, b, c].concat().repeat(40);
                assert!(!is_refusal(&text) && !is_hedged(&text));
                assert!(support(&text, &[&text]).is_none_or(|share| (0.0..=1.0).contains(&share)));
            }
        }
    }
}
