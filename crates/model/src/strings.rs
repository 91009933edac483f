//! Many short strings in one buffer.

/// A list that costs two allocations, however long it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

impl Strings {
    pub fn with_capacity(strings: usize, bytes: usize) -> Self {
        Self {
            text: String::with_capacity(bytes),
            ends: Vec::with_capacity(strings),
        }
    }

    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.ends.push(self.text.len());
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.ends.iter().scan(0, |start, end| {
            Some(&self.text[std::mem::replace(start, *end)..*end])
        })
    }

    pub fn to_vec(&self) -> Vec<String> {
        self.iter().map(str::to_owned).collect()
    }
}

/// Keys with their values, in the order that they were added.
#[derive(Clone, Debug, Default)]
pub struct StringPairs(Strings);

impl StringPairs {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut strings = self.0.iter();
        std::iter::from_fn(move || strings.next().zip(strings.next()))
    }
}

impl<K: AsRef<str>, V: AsRef<str>> FromIterator<(K, V)> for StringPairs {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        const USUAL_PAIR_BYTES: usize = 48;
        let pairs = pairs.into_iter();
        let (count, _) = pairs.size_hint();
        let mut strings = Strings::with_capacity(count * 2, count * USUAL_PAIR_BYTES);
        for (key, value) in pairs {
            strings.push(key.as_ref());
            strings.push(value.as_ref());
        }
        Self(strings)
    }
}
