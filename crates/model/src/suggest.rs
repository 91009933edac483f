//! Help with misspelt names.

/// The known name that `given` is most likely a misspelling, or a part, of.
pub fn closest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given: String = given.to_lowercase().chars().take(200).collect();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let related = given.len() >= 3 && name.starts_with(&given);
        strsim::normalized_damerau_levenshtein(&given, &name).max(if related { 0.6 } else { 0.0 })
    };
    let scored = known
        .into_iter()
        .map(|name| (likeness(name), name))
        .filter(|(likeness, _)| *likeness >= 0.6);
    scored
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, name)| name)
}

/// The end of an error message: the closest known name, or else all of them.
pub fn did_you_mean(given: &str, known: &[&str]) -> String {
    match closest(given, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("use one of {}", known.join(", ")),
    }
}
