//! Questions about a few subjects, in many wordings.

use fastrand::Rng;
use tellwhy_topics::{Classifier, Topic, Vocabulary, learn};

const SUBJECTS: [&[&str]; 5] = [
    &[
        "refund", "money", "charged", "invoice", "billing", "payment",
    ],
    &["password", "login", "locked", "account", "reset", "signin"],
    &[
        "parcel", "delivery", "courier", "tracking", "shipped", "late",
    ],
    &["tent", "waterproof", "poles", "zip", "groundsheet", "pegs"],
    &["退款申请", "退款进度", "申请退货", "退款失败"],
];
const FRAMES: [&str; 4] = [
    "How do I",
    "Please help me with",
    "Hello, what about my",
    "Urgent today:",
];

fn questions(subjects: std::ops::Range<usize>, each: usize, rng: &mut Rng) -> Vec<(usize, String)> {
    let all = subjects.flat_map(|subject| std::iter::repeat_n(subject, each));
    all.map(|subject| {
        let words = [(); 3].map(|()| SUBJECTS[subject][rng.usize(..SUBJECTS[subject].len())]);
        (
            subject,
            format!(
                "{} {} #{}?",
                FRAMES[rng.usize(..4)],
                words.join(" "),
                rng.u32(1000..)
            ),
        )
    })
    .collect()
}

fn learnt(known: &[Topic], sample: &[(usize, String)]) -> Vec<Topic> {
    let texts: Vec<_> = sample.iter().map(|(_, text)| text.clone()).collect();
    learn(known, &texts, &[], &Vocabulary::new(7))
}

/// The share of pairs of questions on which the topics and the subjects agree: together in both, or apart in both.
fn agreement(topics: &[Topic], sample: &[(usize, String)]) -> f64 {
    let classifier = Classifier::new(topics, Vocabulary::new(7));
    let given: Vec<_> = sample
        .iter()
        .map(|(subject, text)| (subject, classifier.topic_of(text)))
        .collect();
    let pairs = given
        .iter()
        .flat_map(|a| given.iter().map(move |b| (a.0 == b.0) == (a.1 == b.1)));
    pairs.filter(|agrees| *agrees).count() as f64 / given.len().pow(2) as f64
}

#[test]
fn each_subject_is_a_topic_whatever_its_wording() {
    for seed in 0..5 {
        let rng = &mut Rng::with_seed(seed);
        let topics = learnt(&[], &questions(0..5, 80, rng));
        assert_eq!(topics.len(), 5, "seed {seed}");
        assert!(
            agreement(&topics, &questions(0..5, 40, rng)) > 0.99,
            "seed {seed}"
        );
        let classifier = Classifier::new(&topics, Vocabulary::new(7));
        assert_eq!(classifier.topic_of("Who won the chess olympiad?"), None);
    }
}

#[test]
fn another_days_questions_add_only_what_is_new() {
    let rng = &mut Rng::with_seed(1);
    let known = learnt(&[], &questions(0..3, 80, rng));
    assert_eq!(learnt(&known, &questions(0..3, 80, rng)).len(), 0);
    let later = [questions(0..3, 80, rng), questions(3..4, 20, rng)].concat();
    let new = learnt(&known, &later);
    assert_eq!(new.len(), 1);
    assert!(agreement(&[known, new].concat(), &later) > 0.99);
}

#[test]
fn the_order_of_the_sample_makes_no_difference() {
    let rng = &mut Rng::with_seed(2);
    let mut sample = questions(0..4, 50, rng);
    let keywords = |sample: &[_]| {
        learnt(&[], sample)
            .into_iter()
            .map(|topic| topic.keywords)
            .collect::<Vec<_>>()
    };
    let first = keywords(&sample);
    rng.shuffle(&mut sample);
    assert_eq!(keywords(&sample), first);
}

#[test]
fn embeddings_join_questions_that_share_no_word() {
    let wordings = ["refund late", "money back", "password lost", "login fails"];
    let sample: Vec<_> = (0..200)
        .map(|number| {
            format!(
                "{} {}",
                wordings[number % 4],
                ["now", "soon", "today"][number % 3]
            )
        })
        .collect();
    let embeddings: Vec<_> = (0..200)
        .map(|number| vec![f64::from(number % 4 / 2), 1.0])
        .collect();
    let topics = learn(&[], &sample, &embeddings, &Vocabulary::new(7));
    let classifier = Classifier::new(&topics, Vocabulary::new(7));
    let [refund, money, password, login] = wordings.map(|wording| classifier.topic_of(wording));
    assert!(
        refund == money && password == login && refund != login,
        "{refund:?} {money:?} {password:?} {login:?}"
    );
}
