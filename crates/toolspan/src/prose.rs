//! Markdown and HTML to the short plain text that a model reads.
//!
//! A Markdown parser would do harm here: API prose is full of `__names__`, `*` globs and `<placeholders>` that
//! are not markup. Only what is certain to be markup is removed, and reading stops once there is enough.

use std::sync::OnceLock;

use wide::u8x16;

use crate::json::Text;

/// The longest description that every provider takes, in bytes, which are never fewer than its characters.
pub(crate) const LONGEST: usize = 1024;

const INLINE_TAGS: [&str; 15] = [
    "a",
    "b",
    "i",
    "u",
    "em",
    "strong",
    "code",
    "span",
    "tt",
    "small",
    "sub",
    "sup",
    "font",
    "kbd",
    "replaceable",
];
const BLOCK_TAGS: [&str; 30] = [
    "p",
    "br",
    "hr",
    "div",
    "ul",
    "ol",
    "dl",
    "dt",
    "dd",
    "pre",
    "table",
    "thead",
    "tbody",
    "tr",
    "td",
    "th",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "img",
    "note",
    "important",
    "details",
    "summary",
    "blockquote",
    "aside",
    "para",
];
const ENTITIES: [(&str, char); 12] = [
    ("amp", '&'),
    ("lt", '<'),
    ("gt", '>'),
    ("quot", '"'),
    ("apos", '\''),
    ("nbsp", ' '),
    ("ndash", '-'),
    ("mdash", '—'),
    ("lsquo", '\''),
    ("rsquo", '\''),
    ("ldquo", '"'),
    ("rdquo", '"'),
];

/// A description from a spec, cleaned when it is first wanted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prose {
    markup: Text,
    plain: OnceLock<String>,
}

impl Prose {
    pub fn new(markup: Text) -> Self {
        Self { markup, plain: OnceLock::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.markup.is_empty()
    }

    pub fn markup(&self) -> &Text {
        &self.markup
    }

    pub fn plain(&self) -> &str {
        if self.is_empty() { "" } else { self.plain.get_or_init(|| plain(&self.markup, LONGEST)) }
    }
}

/// Whether a sentence names one of these encodings, given in lower case, as the caller's to apply.
pub(crate) fn asks_for(description: &str, encodings: &[&str]) -> bool {
    /// Before an encoding in the same clause, these take it back.
    const DENIALS: [&str; 7] = [" not ", "n't ", " no ", " never ", " without ", " non ", " double "];
    let description = description.to_ascii_lowercase().replace(['-', '_'], " ");
    description.split(". ").any(|sentence| {
        let sentence = format!(" {sentence}");
        let Some(at) = encodings.iter().filter_map(|encoding| sentence.find(encoding)).min() else {
            return false;
        };
        let before = format!("{} ", &sentence[..at]);
        let clause = before.rsplit([',', ';']).next().unwrap_or_default();
        !DENIALS.iter().any(|denial| clause.contains(denial)) && !sentence.contains("automatic")
    })
}

/// `markup` as plain text of at most `limit` bytes, cut at a sentence.
pub(crate) fn plain(markup: &str, limit: usize) -> String {
    let mut out = String::with_capacity(markup.len().min(limit + 64));
    let mut rest = markup;
    let mut open_brackets = Vec::new();
    let mut in_code = false;
    while !rest.is_empty() && out.len() <= limit + 1 {
        let (words, tail) = rest.split_at(run_of_words(rest.as_bytes()));
        out.push_str(if out.is_empty() || out.ends_with(' ') {
            words.trim_start_matches(' ')
        } else {
            words
        });
        let Some(&byte) = tail.as_bytes().first() else { break };
        let after = &tail[1..];
        let skipped = match byte {
            ..=b' ' => {
                space(&mut out);
                in_code &= byte != b'\n';
                Some(if byte == b'\n' { past_line_markup(after) } else { after })
            }
            b'`' => {
                in_code = !in_code;
                None
            }
            b'&' => entity(after, &mut out),
            _ if in_code => None,
            b'<' => tag(after, &mut out),
            b'*' => after.strip_prefix('*').filter(|rest| !rest.starts_with('/') && !out.ends_with('/')),
            b'\\' => after.starts_with(['_', '[', ']']).then_some(after),
            b'[' => {
                open_brackets.push(out.len());
                None
            }
            _ => open_brackets.pop().and_then(|start| link_target(after, start, &mut out)),
        };
        rest = skipped.unwrap_or_else(|| {
            out.push(char::from(byte));
            after
        });
    }
    let start = out.len() - past_line_markup(&out).len();
    out.truncate(start + shorten(out[start..].trim_end(), limit).len());
    out.drain(..start);
    out
}

/// The words of a whole HTML page, such as a proxy's error page.
pub(crate) fn of_page(html: &str, limit: usize) -> String {
    let mut words = String::new();
    for (index, piece) in html.split('<').enumerate().take(10_000) {
        let (tag, text) = if index == 0 { ("", piece) } else { piece.split_once('>').unwrap_or_default() };
        if !["script", "style"]
            .iter()
            .any(|name| tag.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)))
        {
            words.extend([text, " "]);
        }
    }
    plain(&words, limit)
}

/// The value of an HTML attribute, as it is meant.
pub(crate) fn without_entities(mut value: &str) -> String {
    let mut out = String::new();
    while let Some((plain, after)) = value.split_once('&') {
        out.push_str(plain);
        value = entity(after, &mut out).unwrap_or_else(|| {
            out.push('&');
            after
        });
    }
    out + value
}

/// How many bytes at the start can be copied as they are. It looks at 16 at a time.
fn run_of_words(bytes: &[u8]) -> usize {
    let (mut at, mut follows_space) = (0, 0);
    loop {
        let chunk = u8x16::from_array(bytes[at..].first_chunk().copied().unwrap_or_else(|| {
            // The end is padded with control characters, which stop the run.
            std::array::from_fn(|offset| bytes.get(at + offset).copied().unwrap_or(0))
        }));
        let equal = |byte| chunk.simd_eq(u8x16::splat(byte));
        let controls = chunk.simd_lt(u8x16::splat(b' '));
        let marks = b"`&<*\\[]".iter().fold(controls, |marks, byte| marks | equal(*byte));
        let spaces = equal(b' ').to_bitmask();
        let stops = marks.to_bitmask() | (spaces & (spaces << 1 | follows_space));
        if stops != 0 {
            return at + stops.trailing_zeros() as usize;
        }
        (at, follows_space) = (at + 16, spaces >> 15);
    }
}

fn space(out: &mut String) {
    if !out.is_empty() && !out.ends_with(' ') {
        out.push(' ');
    }
}

/// Skips what starts a heading or a quotation, and lines that only draw a rule.
fn past_line_markup(line: &str) -> &str {
    let line = line.trim_start_matches([' ', '\t']);
    let past_rule = line.trim_start_matches(['-', '=', '|', ':', ' ']);
    if line.len() - past_rule.len() >= 3 && past_rule.starts_with(['\n', '\r']) {
        return past_rule;
    }
    let past_marks = line.trim_start_matches('#');
    past_marks.strip_prefix(' ').or_else(|| line.strip_prefix("> ")).unwrap_or(line)
}

fn entity<'a>(after: &'a str, out: &mut String) -> Option<&'a str> {
    let end = after.bytes().take(9).position(|byte| byte == b';')?;
    let character = match after[..end].strip_prefix('#') {
        Some(number) => match number.strip_prefix(['x', 'X']) {
            Some(hex) => char::from_u32(u32::from_str_radix(hex, 16).ok()?)?,
            None => char::from_u32(number.parse().ok()?)?,
        },
        None => ENTITIES.iter().find(|(name, _)| *name == &after[..end])?.1,
    };
    if character <= ' ' {
        space(out)
    } else {
        out.push(character)
    }
    Some(&after[end + 1..])
}

fn tag<'a>(after: &'a str, out: &mut String) -> Option<&'a str> {
    if let Some(comment) = after.strip_prefix("!--") {
        return Some(comment.split_once("-->").map_or("", |(_, rest)| rest));
    }
    let name = after.trim_start_matches('/');
    let (name, attributes) = name.split_at(name.find(|c: char| !c.is_ascii_alphanumeric())?);
    let is = |known: &&str| known.eq_ignore_ascii_case(name);
    let known = is(&"li") || INLINE_TAGS.iter().any(is) || BLOCK_TAGS.iter().any(is);
    if !known || !attributes.starts_with(['>', '/', ' ', '\n', '\r', '\t']) {
        return None;
    }
    let (_, rest) = attributes.split_once('>')?;
    if !INLINE_TAGS.iter().any(is) {
        space(out);
    }
    if is(&"li") && !after.starts_with('/') {
        out.push_str("- ");
    }
    Some(rest)
}

/// Turns `[text](target)`, whose bracket is at `start`, into `text`. An image goes altogether.
fn link_target<'a>(after: &'a str, start: usize, out: &mut String) -> Option<&'a str> {
    let mut depth = 0;
    let end = after.strip_prefix('(')?.bytes().take(2048).position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth < 0
    })?;
    // In `[0-9](\.[0-9])` the brackets belong to a pattern.
    if after[..=end].contains(['\\', '[', '|']) && !after[..=end].contains("://") {
        return None;
    }
    if out[..start].ends_with('!') {
        out.truncate(start - 1);
    } else {
        out.remove(start);
    }
    Some(&after[end + 2..])
}

/// The whole sentences at the start of `text` that fit in `limit` bytes, or failing that, the whole words.
pub(crate) fn shorten(text: &str, limit: usize) -> &str {
    if text.len() <= limit {
        return text;
    }
    let head = &text[..text.floor_char_boundary(limit)];
    let sentence = sentence_ends(text).take_while(|end| *end <= limit).last();
    &head[..sentence.or_else(|| head.rfind(' ')).unwrap_or(head.len())]
}

/// The first sentence of `text`, in at most `limit` bytes. A mere "Optional." does not count as one.
pub(crate) fn first_sentence(text: &str, limit: usize) -> &str {
    shorten(&text[..sentence_ends(text).find(|end| *end > 14).unwrap_or(text.len())], limit)
}

fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    // 0x82 is the last byte of the ideographic full stop.
    memchr::memchr3_iter(b'.', b'?', 0x82, text.as_bytes()).map(|at| at + 1).filter(|&end| {
        let Some((before, after)) = text.split_at_checked(end) else { return false };
        let abbreviated =
            ["e.g.", "i.e.", " vs.", " Ex.", " ex."].iter().any(|short| before.ends_with(short));
        before.ends_with('。') || (before.ends_with(['.', '?']) && after.starts_with(' ') && !abbreviated)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_meaning_stays() {
        for (markup, text) in [
            (
                "<p>Lists <b>all</b> pets.</p>\n<ul><li>cats</li><li>dogs</li></ul>",
                "Lists all pets. - cats - dogs",
            ),
            ("See [the guide](https://a.test/x_(y)) ![logo](l.png) now", "See the guide now"),
            ("## Title\r\n\r\n> **Note:**  a &amp; b &#60; c<!-- no -->", "Title Note: a & b < c"),
            ("a | b\n--- | ---\n1 | 2", "a | b 1 | 2"),
            (
                "Use `<b>` or <owner>/<repo>, __init__, src/**/*.rs, a[0]",
                "Use `<b>` or <owner>/<repo>, __init__, src/**/*.rs, a[0]",
            ),
            (r"Matches [0-9](\.[0-9])", r"Matches [0-9](\.[0-9])"),
        ] {
            assert_eq!(plain(markup, LONGEST), text);
        }
    }

    #[test]
    fn markup_and_second_spaces_are_found_at_every_offset() {
        for length in 1..40 {
            let word = "é".repeat(length / 2) + &"a".repeat(length % 2);
            assert_eq!(plain(&format!("{word}  b"), LONGEST), format!("{word} b"));
            assert_eq!(plain(&format!("{word}&lt;"), LONGEST), format!("{word}<"));
            assert_eq!(plain(&word, LONGEST), word);
        }
    }

    #[test]
    fn long_text_is_cut_at_a_sentence_then_a_word_then_a_character() {
        assert_eq!(plain("One, e.g. this. Two is longer.", 22), "One, e.g. this.");
        assert_eq!(plain("no full stop in here", 14), "no full stop");
        assert_eq!(plain("第一句。第二句。", 20), "第一句。");
        assert_eq!(plain("ééééé", 5), "éé");
        assert_eq!(first_sentence("Optional. The page size. At most 9.", 80), "Optional. The page size.");
    }
}
