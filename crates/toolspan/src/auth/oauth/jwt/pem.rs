//! PEM, as it is after files, variables and forms have had their way with its line breaks.

use base64::prelude::{BASE64_STANDARD, Engine};

pub(super) struct Block<'a> {
    /// Such as `RSA PRIVATE KEY`.
    pub label: &'a str,
    pub body: &'a str,
}

impl Block<'_> {
    pub fn decode(&self) -> Option<Vec<u8>> {
        // Base64 has no backslash, so each one is from escaping a line break, perhaps twice.
        let mut pieces = self.body.split('\\');
        let mut base64 = pieces.next()?.to_owned();
        base64.extend(pieces.map(|piece| piece.strip_prefix(['n', 'r']).unwrap_or(piece)));
        base64.retain(|letter| !letter.is_whitespace());
        BASE64_STANDARD.decode(base64).ok()
    }
}

pub(super) fn blocks(text: &str) -> impl Iterator<Item = Block<'_>> {
    text.split("-----BEGIN ").skip(1).filter_map(|block| {
        let (label, rest) = block.split_once("-----")?;
        Some(Block { label, body: rest.split("-----END ").next()? })
    })
}
