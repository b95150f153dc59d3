//! Where an operation's security schemes put the credentials that came without a place.

use std::sync::Arc;

use super::credentials::{Kind, Loose};
use super::{Credentials, OAuth};
use crate::model::{ArgumentLocation as In, Scheme, SchemeKind, Security};
use crate::transport::Attachment;

/// How well a credential suits a scheme; more is better.
type Fit = u32;

impl Credentials {
    /// Later attachments replace earlier ones, so those with a stated place come last.
    pub fn place(&self, security: &Security, schemes: &[Arc<Scheme>]) -> Vec<Attachment> {
        let alternatives = security.alternatives.iter().rev().map(|needed| self.meet(needed));
        // Of two that suit as well, a header wins, since URLs end up in logs.
        let avoids_url = |placed: &[Attachment]| placed.iter().all(|secret| secret.location != In::Query);
        let best = alternatives
            .filter(|(_, placed)| !placed.is_empty())
            .max_by_key(|(score, placed)| (*score, avoids_url(placed)));
        let mut attachments = match best {
            _ if security.waived => Vec::new(),
            Some((_, placed)) => placed,
            None if security.schemes().next().is_some()
                && self.loose.iter().all(|loose| loose.scheme.is_some()) =>
            {
                Vec::new()
            }
            None => self.loose.iter().filter_map(|loose| loose.unasked(schemes)).collect(),
        };
        let stated = self.loose.iter().filter_map(|loose| {
            if let Kind::KeyIn(location) = loose.kind { Some(loose.key_in(location, security)) } else { None }
        });
        attachments.extend(stated.chain(self.fixed.iter().cloned()));
        attachments
    }

    /// The OAuth 2 credential, unless the operation wants none, or wants only other schemes than it is for.
    pub fn oauth_for(&self, security: &Security) -> Option<Arc<OAuth>> {
        let is_wanted = |oauth: &Arc<OAuth>| match &oauth.scheme {
            None => oauth.credential.kind.is_some() || !security.waived,
            Some(_) if security.schemes().next().is_none() => !security.waived,
            Some(name) => security.schemes().any(|scheme| *name == *scheme.name),
        };
        self.oauth.clone().filter(is_wanted)
    }

    /// Whether any of these credentials goes in the place that `is_here` recognises.
    pub fn fills(
        &self,
        security: &Security,
        schemes: &[Arc<Scheme>],
        is_here: impl Fn(In, &str) -> bool,
    ) -> bool {
        let has_any = !self.fixed.is_empty() || !self.loose.is_empty();
        has_any
            && self
                .place(security, schemes)
                .iter()
                .any(|attachment| is_here(attachment.location, &attachment.name))
    }

    /// Gives each scheme of one requirement its own credential. One that is met in full scores above any other.
    fn meet(&self, needed: &[Arc<Scheme>]) -> ((bool, Fit), Vec<Attachment>) {
        let pairings = needed.iter().enumerate().flat_map(|(at, scheme)| {
            self.loose
                .iter()
                .enumerate()
                .filter_map(move |(which, loose)| Some((loose.suit(scheme)?, at, which)))
        });
        let mut pairings: Vec<_> = pairings.collect();
        pairings.sort_by_key(|((fit, _), ..)| std::cmp::Reverse(*fit));
        let (mut met, mut used, mut score, mut placed) = (Vec::new(), Vec::new(), 0, Vec::new());
        for ((fit, attachment), at, which) in pairings {
            if !met.contains(&at) && !used.contains(&which) {
                met.push(at);
                used.push(which);
                placed.push(attachment);
                score += fit;
            }
        }
        let is_met = |(at, scheme): (usize, &Arc<Scheme>)| {
            met.contains(&at) || matches!(scheme.kind, SchemeKind::Elsewhere) || self.has_token_for(scheme)
        };
        ((needed.iter().enumerate().all(is_met), score), placed)
    }

    fn has_token_for(&self, scheme: &Scheme) -> bool {
        self.oauth.is_some() && matches!(scheme.kind, SchemeKind::OAuth2 { .. } | SchemeKind::Token(_))
    }
}

impl Loose {
    fn suit(&self, scheme: &Scheme) -> Option<(Fit, Attachment)> {
        let bonus = match &self.scheme {
            Some(name) if *name != *scheme.name => return None,
            Some(_) => 10,
            None => 0,
        };
        let is_token = self.kind == Kind::Token;
        let (is_own_kind, attachment) = match (&scheme.kind, self.kind) {
            (SchemeKind::Basic, Kind::Login) => (true, Attachment::authorization("Basic", &self.secret)),
            (_, Kind::Login | Kind::KeyIn(_)) | (SchemeKind::Basic | SchemeKind::Elsewhere, _) => {
                return None;
            }
            (SchemeKind::Token(word), _) => (is_token, Attachment::authorization(word, &self.secret)),
            (SchemeKind::OAuth2 { .. }, _) => (is_token, Attachment::authorization("Bearer", &self.secret)),
            (SchemeKind::ApiKey { name, prefix: Some(prefix), .. }, _) => {
                (true, self.after_prefix(name, prefix))
            }
            // Swagger 2 has no bearer scheme, so its authors describe one as a key in this header.
            (SchemeKind::ApiKey { name, .. }, Kind::Token)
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
            Kind::Token => Some(Attachment::authorization("Bearer", &self.secret)),
            Kind::Login => Some(Attachment::authorization("Basic", &self.secret)),
            Kind::Key => Some(self.key_in(In::Header, &Security::default())),
            Kind::KeyIn(_) => None,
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
