//! Finds citations such as `[2]` or `(doc-7)`, and knows which of them the prompt had.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

static MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\[(【]\^?([^\[\]()【】\n]{1,200})[\])】]").expect("the pattern is valid")
});
static LEAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)^(?:(?:source|doc(?:ument)?|passage|ref|see|cite)s?(?:[ :]+#?)|#)")
        .expect("the pattern is valid")
});

pub(super) struct Citable<'a> {
    /// Every id that was retrieved, shown or not.
    retrieved: &'a HashSet<&'a str>,
    shown: HashSet<&'a str>,
    /// The ids without their numbers. What looks like one of them is meant as a citation.
    shapes: HashSet<String>,
    documents: usize,
}

fn shape(id: &str) -> String {
    id.replace(|character: char| character.is_ascii_digit(), "")
        .to_lowercase()
}

impl<'a> Citable<'a> {
    pub(super) fn new(retrieved: &'a HashSet<&'a str>) -> Self {
        Self {
            retrieved,
            shown: HashSet::default(),
            shapes: HashSet::default(),
            documents: 0,
        }
    }

    pub(super) fn add_ids(&mut self, ids: impl IntoIterator<Item = &'a str>) {
        for id in ids {
            self.shown.insert(id);
            self.shapes.insert(shape(id));
        }
    }

    pub(super) fn add_document(&mut self, id: Option<&'a str>) {
        self.documents += 1;
        self.add_ids(id);
    }

    /// What stands before a document in the prompt may name it.
    pub(super) fn add_label(&mut self, label: &'a str) {
        self.add_ids(
            MARK.captures_iter(label)
                .filter_map(|mark| Some(mark.get(1)?.as_str().trim())),
        );
    }

    pub(super) fn is_empty(&self) -> bool {
        self.documents == 0 && self.shown.is_empty()
    }

    /// By its id, with or without a chunk, or by its place in the prompt.
    pub(super) fn has(&self, cited: &str) -> bool {
        let bare = LEAD
            .find(cited)
            .map_or(cited, |lead| &cited[lead.end()..])
            .trim_matches(['[', ']']);
        let is_place = bare
            .parse()
            .is_ok_and(|place: usize| (1..=self.documents).contains(&place));
        is_place
            || [cited, bare, bare.split(['#', '†']).next().unwrap_or(bare)]
                .iter()
                .any(|id| self.shown.contains(id))
    }

    /// For each citation, whether the prompt had it.
    pub(super) fn cited_in(&self, sentence: &str) -> Vec<bool> {
        let mut cited = Vec::new();
        for mark in MARK.captures_iter(sentence) {
            let is_square = !mark[0].starts_with('(');
            let is_subscript = sentence[..mark.get_match().start()]
                .ends_with(|last: char| last.is_ascii_alphanumeric())
                && &mark[1] == "0";
            for item in mark[1]
                .split([',', ';'])
                .map(str::trim)
                .filter(|_| !is_subscript)
            {
                let bare = LEAD.find(item).map_or(item, |lead| &item[lead.end()..]);
                let has_digit = bare.contains(|character: char| character.is_ascii_digit());
                let is_citation = match bare.parse::<u64>() {
                    // In round brackets a number is more often a count or a year.
                    Ok(number) => {
                        (is_square || bare != item) && (number < 1000 || self.shapes.contains(""))
                    }
                    Err(_) => {
                        self.has(item)
                            || self.retrieved.contains(bare)
                            || (has_digit && self.shapes.contains(&shape(bare)))
                            || (is_square && is_id(bare))
                    }
                };
                cited.extend(is_citation.then(|| self.has(item)));
            }
        }
        cited
    }
}

/// Such as `kb-12` or `refund-policy`, and not a placeholder such as `API_KEY`.
fn is_id(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_lowercase())
        && !word.contains(' ')
        && word.contains(|character: char| character.is_ascii_digit() || "-_".contains(character))
}
