//! Finds any number of secrets in one pass over a text.
//!
//! A few are found fastest one by one, with SIMD. Of many, short pieces of their anchors are kept in a hash table, in
//! which pieces of the text are looked up.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::Secrets;
use super::spelling::Form;

/// Up to this many forms are looked for one by one.
const FEW: usize = 16;

#[derive(Default)]
pub(crate) struct SecretIndex {
    /// For anchors of 7 bytes or more, which is nearly all.
    long: Table<4, 4>,
    short: Table<3, 1>,
    others: Vec<Form>,
}

/// Looks at `WIDTH` bytes of the text in every `STRIDE`. So it has `STRIDE` pieces of each anchor, one after another.
#[derive(Default)]
struct Table<const WIDTH: usize, const STRIDE: usize> {
    forms: Vec<Form>,
    pieces: HashMap<[u8; WIDTH], Vec<Piece>>,
}

struct Piece {
    form: usize,
    /// From the start of the anchor.
    offset: usize,
}

impl SecretIndex {
    pub fn new<'a>(all: impl Iterator<Item = &'a Secrets>) -> Self {
        let mut seen = HashSet::default();
        let secrets = all.flat_map(|secrets| &secrets.own).filter(|secret| seen.insert(secret.text()));
        let mut others: Vec<Form> = secrets.flat_map(|secret| secret.forms.iter().cloned()).collect();
        Self { long: Table::take_from(&mut others), short: Table::take_from(&mut others), others }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.long.forms.is_empty() && self.short.forms.is_empty() && self.others.is_empty()
    }

    pub(super) fn find(&self, text: &[u8], found: &mut Vec<Range<usize>>) {
        self.long.find(text, found);
        self.short.find(text, found);
        for form in &self.others {
            form.find(text, found);
        }
    }
}

impl<const WIDTH: usize, const STRIDE: usize> Table<WIDTH, STRIDE> {
    const SHORTEST_ANCHOR: usize = WIDTH + STRIDE - 1;

    /// Takes the forms whose anchor is long enough, if there are enough of them to gain by it.
    fn take_from(all: &mut Vec<Form>) -> Self {
        let fits = |form: &Form| form.anchor().len() >= Self::SHORTEST_ANCHOR;
        if all.iter().filter(|form| fits(form)).count() <= FEW {
            return Self::default();
        }
        let forms: Vec<Form> = all.extract_if(.., |form| fits(form)).collect();
        let mut pieces: HashMap<[u8; WIDTH], Vec<Piece>> = HashMap::default();
        for (form, anchor) in forms.iter().map(Form::anchor).enumerate() {
            // The keys of one issuer start alike, so the pieces are from the end.
            for (offset, piece) in anchor.array_windows().enumerate().rev().take(STRIDE) {
                pieces.entry(*piece).or_default().push(Piece { form, offset });
            }
        }
        Self { forms, pieces }
    }

    fn find(&self, text: &[u8], found: &mut Vec<Range<usize>>) {
        if self.forms.is_empty() {
            return;
        }
        for (at, window) in text.array_windows::<WIDTH>().enumerate().step_by(STRIDE) {
            let Some(pieces) = self.pieces.get(window) else { continue };
            for Piece { form, offset } in pieces {
                let form = &self.forms[*form];
                if let Some(anchor_at) = at.checked_sub(*offset)
                    && text[anchor_at..].starts_with(form.anchor())
                {
                    found.extend(form.around(text, anchor_at));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn finds_what_a_search_for_each_finds(
            texts in prop::collection::vec("[ab1/ -]{3,9}|[a-c0-2]{6,20}|[a-c]{3,6}-[a-c]{3}", 1..80),
            gaps in prop::collection::vec("[ab1 %]{0,5}", 80),
        ) {
            let mut each = Secrets::default();
            for text in &texts { each.add(text); }
            let mut indexed = Secrets::default();
            indexed.share(Arc::new(SecretIndex::new([&each].into_iter())));
            let text: String = texts.iter().zip(gaps).map(|(text, gap)| text.replace('/', "%2F") + &gap).collect();
            prop_assert_eq!(indexed.scrubbed(&text), each.scrubbed(&text));
        }
    }
}
