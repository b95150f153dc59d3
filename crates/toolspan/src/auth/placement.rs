//! Where an operation's security schemes put the credentials that came without a place.

use std::sync::Arc;

use super::keys::{KeyKind, StaticKeys, UnplacedKey};
use crate::model::{ArgumentLocation as In, Scheme, SchemeKind, Security};
use crate::transport::Attachment;

/// How well a credential suits a scheme; more is better.
type Fit = u32;

/// One key that could serve one scheme.
struct Pairing {
    scheme_at: usize,
    key_at: usize,
    fit: Fit,
    attachment: Attachment,
}

/// How far the keys meet one of an operation's security requirements.
struct Match {
    is_whole: bool,
    fit: Fit,
    attachments: Vec<Attachment>,
}

impl Match {
    /// Of two that suit as well, a header wins, since URLs end up in logs.
    fn rank(&self) -> (bool, Fit, bool) {
        let avoids_url = self.attachments.iter().all(|attachment| attachment.location != In::Query);
        (self.is_whole, self.fit, avoids_url)
    }
}

impl StaticKeys {
    /// Later attachments replace earlier ones, so those with a stated place come last.
    pub fn place(&self, security: &Security, schemes: &[Arc<Scheme>]) -> Vec<Attachment> {
        let mut attachments = self.place_by_spec(security, schemes);
        for key in &self.unplaced {
            if let KeyKind::ApiKeyIn(location) = key.kind {
                attachments.push(key.key_in(location, security));
            }
        }
        attachments.extend_from_slice(&self.placed);
        attachments
    }

    fn place_by_spec(&self, security: &Security, schemes: &[Arc<Scheme>]) -> Vec<Attachment> {
        if security.waived || self.unplaced.is_empty() {
            return Vec::new();
        }
        // Of equals, the last wins, so they are taken in reverse.
        let alternatives = security.alternatives.iter().rev().map(|needed| self.meet(needed));
        if let Some(best) = alternatives.filter(|met| !met.attachments.is_empty()).max_by_key(Match::rank) {
            return best.attachments;
        }
        let wants_some = security.schemes().next().is_some();
        if wants_some && self.unplaced.iter().all(|key| key.scheme.is_some()) {
            return Vec::new();
        }
        self.unplaced.iter().filter_map(|key| key.unasked(schemes)).collect()
    }

    /// Gives each scheme of one requirement a key of its own, the best fits first.
    fn meet(&self, needed: &[Arc<Scheme>]) -> Match {
        let mut pairings = Vec::new();
        for (scheme_at, scheme) in needed.iter().enumerate() {
            for (key_at, key) in self.unplaced.iter().enumerate() {
                if let Some((fit, attachment)) = key.suit(scheme) {
                    pairings.push(Pairing { scheme_at, key_at, fit, attachment });
                }
            }
        }
        pairings.sort_by_key(|pairing| std::cmp::Reverse(pairing.fit));
        let mut chosen: Vec<Pairing> = Vec::new();
        for pairing in pairings {
            if chosen
                .iter()
                .all(|other| other.scheme_at != pairing.scheme_at && other.key_at != pairing.key_at)
            {
                chosen.push(pairing);
            }
        }
        let is_met = |(at, scheme): (usize, &Arc<Scheme>)| {
            chosen.iter().any(|pairing| pairing.scheme_at == at)
                || matches!(scheme.kind, SchemeKind::Elsewhere)
                || self.has_token_for(scheme)
        };
        Match {
            is_whole: needed.iter().enumerate().all(is_met),
            fit: chosen.iter().map(|pairing| pairing.fit).sum(),
            attachments: chosen.into_iter().map(|pairing| pairing.attachment).collect(),
        }
    }

    fn has_token_for(&self, scheme: &Scheme) -> bool {
        self.has_bearer_beside && matches!(scheme.kind, SchemeKind::OAuth2 { .. } | SchemeKind::Token(_))
    }
}

impl UnplacedKey {
    fn suit(&self, scheme: &Scheme) -> Option<(Fit, Attachment)> {
        let bonus = match &self.scheme {
            Some(name) if *name != *scheme.name => return None,
            Some(_) => 10,
            None => 0,
        };
        let is_token = self.kind == KeyKind::Token;
        let (is_own_kind, attachment) = match (&scheme.kind, self.kind) {
            (SchemeKind::Basic, KeyKind::Login) => (true, Attachment::authorization("Basic", &self.secret)),
            (_, KeyKind::Login | KeyKind::ApiKeyIn(_)) | (SchemeKind::Basic | SchemeKind::Elsewhere, _) => {
                return None;
            }
            (SchemeKind::Token(word), _) => (is_token, Attachment::authorization(word, &self.secret)),
            (SchemeKind::OAuth2 { .. }, _) => (is_token, Attachment::authorization("Bearer", &self.secret)),
            (SchemeKind::ApiKey { name, prefix: Some(prefix), .. }, _) => {
                (true, self.after_prefix(name, prefix))
            }
            // Swagger 2 has no bearer scheme, so its authors describe one as a key in this header.
            (SchemeKind::ApiKey { name, .. }, KeyKind::Token)
                if name.eq_ignore_ascii_case("authorization") && !self.secret.contains(' ') =>
            {
                (true, Attachment::authorization("Bearer", &self.secret))
            }
            (SchemeKind::ApiKey { location, name, .. }, _) => {
                (!is_token, Attachment::new(*location, name, &self.secret))
            }
        };
        Some((bonus + if is_own_kind { 3 } else { 1 }, attachment))
    }

    /// A key that has a space in it has come with a prefix already.
    fn after_prefix(&self, header: &str, prefix: &str) -> Attachment {
        let label = if self.secret.contains(' ') { "" } else { prefix };
        Attachment { label: label.to_owned(), ..Attachment::new(In::Header, header, &self.secret) }
    }

    /// Its place in an operation that has no scheme for it.
    fn unasked(&self, schemes: &[Arc<Scheme>]) -> Option<Attachment> {
        match self.kind {
            _ if self.scheme.is_some() => schemes.iter().find_map(|scheme| Some(self.suit(scheme)?.1)),
            KeyKind::Token => Some(Attachment::authorization("Bearer", &self.secret)),
            KeyKind::Login => Some(Attachment::authorization("Basic", &self.secret)),
            KeyKind::ApiKey => Some(self.key_in(In::Header, &Security::default())),
            KeyKind::ApiKeyIn(_) => None,
        }
    }

    fn key_in(&self, wanted: In, security: &Security) -> Attachment {
        let mut schemes =
            security.schemes().filter(|scheme| self.scheme.as_ref().is_none_or(|name| *name == *scheme.name));
        let declared = schemes.find_map(|scheme| match &scheme.kind {
            SchemeKind::ApiKey { location, name, .. } if *location == wanted => Some(name.as_str()),
            _ => None,
        });
        Attachment::new(
            wanted,
            declared.unwrap_or(if wanted == In::Query { "key" } else { "x-api-key" }),
            &self.secret,
        )
    }
}
