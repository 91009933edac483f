//! Puts the baseline's words for some passages into a prompt of the candidate.

use tellwhy_replay::{Body, Piece, Prompt, Sentence, Unit};

use super::Example;
use super::align::Step;
use super::form::Form;

pub(super) fn rewrite(
    prompt: &Prompt,
    form: &Form,
    earlier: &Example,
    steps: &[Step],
    passages: &[&str],
) -> Prompt {
    let earlier_gap = |item: usize| &earlier.prompt.units[earlier.form.units[item].start].gap;
    let mut units = Vec::new();
    let mut taken = 0;
    let mut follows_edit = false;
    for step in steps {
        let own = step.own.map(|item| form.units[item].clone());
        if let Some(own) = own.as_ref().filter(|own| own.start > taken) {
            units.extend_from_slice(&prompt.units[taken..own.start]);
            follows_edit = false;
        }
        taken = own.as_ref().map_or(taken, |own| own.end);
        let own = own.map_or(&[][..], |own| &prompt.units[own]);

        let is_undone = step
            .passage
            .as_deref()
            .is_some_and(|name| passages.contains(&name));
        let restored = match step.earlier.filter(|_| is_undone) {
            Some(item) => restored(item, own, prompt, form, earlier),
            None => is_undone.then(Vec::new),
        };
        let is_edit = restored.is_some();
        let mut written = restored.unwrap_or_else(|| own.to_vec());
        if let Some(first) = written.first_mut().filter(|_| is_edit || follows_edit) {
            match step.earlier {
                Some(item) => first.gap.clone_from(earlier_gap(item)),
                None if first.gap.is_empty() => first.gap.push(' '),
                None => {}
            }
        }
        follows_edit = is_edit || (follows_edit && written.is_empty());
        units.extend(written);
    }
    units.extend_from_slice(&prompt.units[taken..]);
    Prompt { units }
}

/// An item of the baseline's form, with this prompt's values. `None` if the prompt lacks one of them.
fn restored(
    item: usize,
    replaced: &[Unit],
    prompt: &Prompt,
    form: &Form,
    earlier: &Example,
) -> Option<Vec<Unit>> {
    let key = &earlier.form.keys[item];
    if let Some(moved) = form.keys.iter().position(|own| own == key) {
        return Some(prompt.units[form.units[moved].clone()].to_vec());
    }
    let mut unit = earlier.prompt.units[earlier.form.units[item].start].clone();
    // A sentence that is compared with its values is the same in all of the baseline.
    if let Body::Sentence(sentence) = &mut unit.body
        && sentence.text() != earlier.form.shown[item]
    {
        fill(sentence, replaced, prompt)?;
    }
    Some(vec![unit])
}

/// Each slot's name, the word before it, and its value.
fn slots(sentence: &Sentence) -> Vec<(&str, &str, &str)> {
    let mut word = "";
    let each = sentence.0.iter().filter_map(|piece| match piece {
        Piece::Fixed(text) => {
            word = text.split_whitespace().next_back().unwrap_or_default();
            None
        }
        Piece::Slot { name, value } => Some((name.as_str(), word, value.as_str())),
    });
    each.collect()
}

fn slots_in(units: &[Unit]) -> Vec<(&str, &str, &str)> {
    let each = units.iter().flat_map(|unit| match &unit.body {
        Body::Sentence(sentence) => slots(sentence),
        _ => Vec::new(),
    });
    each.collect()
}

fn fill(sentence: &mut Sentence, replaced: &[Unit], prompt: &Prompt) -> Option<()> {
    let wanted = slots(sentence);
    let [near, all] = [replaced, &prompt.units].map(slots_in);
    let values = wanted.iter().enumerate().map(|(place, (name, word, _))| {
        let by_name = all.iter().find(|slot| slot.0 == *name && *name != "value");
        let same_word =
            |slot: &&(&str, &str, &str)| slot.0 == *name && slot.1.eq_ignore_ascii_case(word);
        let is_distinct = wanted.iter().filter(same_word).count() == 1;
        let by_word = near.iter().find(same_word).filter(|_| is_distinct);
        let by_place = near.get(place).filter(|_| near.len() == wanted.len());
        Some(
            by_name
                .or(by_word)
                .or(by_place)
                .or(all.iter().find(same_word))?
                .2
                .to_owned(),
        )
    });
    let mut values = values.collect::<Option<Vec<_>>>()?.into_iter();
    for piece in &mut sentence.0 {
        if let Piece::Slot { value, .. } = piece {
            *value = values.next()?;
        }
    }
    Some(())
}
