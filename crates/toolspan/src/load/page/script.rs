//! The tokens of JavaScript, and so of JSON: enough to read the literals in a script without running it.

const LINE_ENDS: [char; 2] = ['\n', '\r'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A name, a keyword or a number.
    Word(&'a str),
    /// What stands between quotes of any kind, still [escaped](unescape).
    Quoted(&'a str),
    Mark(char),
}

#[derive(Clone)]
pub(super) struct Tokens<'a> {
    code: &'a str,
    rest: &'a str,
    /// A slash here divides, and starts no regular expression.
    follows_value: bool,
}

impl<'a> Tokens<'a> {
    pub fn of(code: &'a str) -> Self {
        Self { code, rest: code, follows_value: false }
    }

    /// Where the last token ended.
    pub fn offset(&self) -> usize {
        self.code.len() - self.rest.len()
    }

    pub fn peek(&self) -> Option<Token<'a>> {
        self.clone().next()
    }

    /// Takes the next token if it is this mark.
    pub fn take_mark(&mut self, mark: char) -> bool {
        let is_next = self.peek() == Some(Token::Mark(mark));
        if is_next {
            self.next();
        }
        is_next
    }

    fn skip_space_and_comments(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            let comment_and_rest = match self.rest.split_at_checked(2) {
                Some(("//", comment)) => comment.split_once(LINE_ENDS),
                Some(("/*", comment)) => comment.split_once("*/"),
                _ => return,
            };
            self.rest = comment_and_rest.unwrap_or_default().1;
        }
    }

    /// Only a template goes on past its line, so a quote that was misread spoils no more than that line.
    fn take_until(&mut self, delimiter: char) -> &'a str {
        let mut is_escaped = false;
        let is_end = |c: char| {
            let is_end = !is_escaped && (c == delimiter || (LINE_ENDS.contains(&c) && delimiter != '`'));
            is_escaped = !is_escaped && c == '\\';
            is_end
        };
        let (inside, rest) = self.rest.split_once(is_end).unwrap_or((self.rest, ""));
        self.rest = rest;
        inside
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_space_and_comments();
        let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
        let (from, first) = (self.rest, self.rest.chars().next()?);
        self.rest = &from[first.len_utf8()..];
        let token = match first {
            '"' | '\'' | '`' => Token::Quoted(self.take_until(first)),
            '/' if !self.follows_value => {
                self.take_until('/');
                Token::Word("RegExp")
            }
            _ if is_in_word(first) => {
                self.rest = from.trim_start_matches(is_in_word);
                Token::Word(&from[..from.len() - self.rest.len()])
            }
            _ => Token::Mark(first),
        };
        self.follows_value = matches!(token, Token::Word(_) | Token::Quoted(_) | Token::Mark(')' | ']'));
        Some(token)
    }
}

/// The text that a [`Token::Quoted`] stands for.
pub(super) fn unescape(mut quoted: &str) -> String {
    let mut units = Vec::with_capacity(quoted.len());
    while let Some((plain, escape)) = quoted.split_once('\\') {
        units.extend(plain.encode_utf16());
        let mut after = escape.chars();
        let letter = after.next().unwrap_or('\n');
        quoted = after.as_str();
        match letter {
            'x' | 'u' => {
                let (hex, rest) =
                    quoted.split_at_checked(if letter == 'x' { 2 } else { 4 }).unwrap_or(("", quoted));
                units.extend(u16::from_str_radix(hex, 16));
                quoted = rest;
            }
            'n' => units.push(b'\n'.into()),
            'r' => units.push(b'\r'.into()),
            't' => units.push(b'\t'.into()),
            '\n' => {}
            other => units.extend_from_slice(other.encode_utf16(&mut [0; 2])),
        }
    }
    units.extend(quoted.encode_utf16());
    String::from_utf16_lossy(&units)
}
