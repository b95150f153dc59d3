//! Which session a credential belongs to.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;

use super::session::{Fingerprint, Place, Session, SharedSession, Version, fingerprint};
use crate::limits;
use crate::options::{Credential, Grant};

/// OAuth 2 tokens. They can outlast a toolset, as they must across a reload: see `Toolset::keep_tokens_in`.
#[derive(Default)]
pub struct TokenCache(Mutex<Arc<Mutex<Sessions>>>);

struct Sessions {
    /// Those of the program's own refresh tokens, by [`client_key`]. No number of users can push them out.
    own: HashMap<Credential, Vec<SharedSession>>,
    /// All others. They are keyed by the whole credential, so that no two users can meet.
    recent: LruCache<Credential, SharedSession>,
    /// Those of a server's users, by their keys in its store.
    users: LruCache<String, SharedSession>,
    /// The reference that each of these refresh tokens was read from.
    references: Vec<Origin>,
}

#[derive(PartialEq)]
struct Origin {
    refresh_token: String,
    reference: String,
}

impl Default for Sessions {
    fn default() -> Self {
        let most = const { NonZero::new(limits::CACHED_TOKENS).unwrap() };
        Self {
            own: HashMap::new(),
            recent: LruCache::sparse(most),
            users: LruCache::sparse(most),
            references: Vec::new(),
        }
    }
}

impl TokenCache {
    /// Says that the program has read the refresh token of its own `auth` from this reference. The tokens that replace
    /// it are then stored there, as a catalog's are.
    pub fn store_at(&self, refresh_token: &str, reference: &str) {
        let origin = Origin { refresh_token: refresh_token.to_owned(), reference: reference.to_owned() };
        let shared = self.sessions();
        let references = &mut shared.lock().references;
        if !references.contains(&origin) {
            references.push(origin);
        }
    }

    /// Another handle to the same tokens.
    pub(crate) fn share(&self) -> Self {
        Self(Mutex::new(self.sessions()))
    }

    /// The refresh token that has taken the place of this one of the program's own, if any has.
    pub(crate) fn successor_of(&self, refresh_token: &str) -> Option<String> {
        let shared = self.sessions();
        let session = shared.lock().own.values().find_map(|of_client| knowing(of_client, refresh_token))?;
        session.lock().refresh_token.clone().filter(|newest| newest != refresh_token)
    }

    /// From now on it holds the same tokens as `other`.
    pub(crate) fn join(&self, other: &Self) {
        let sessions = other.sessions();
        *self.0.lock() = sessions;
    }

    fn sessions(&self) -> Arc<Mutex<Sessions>> {
        self.0.lock().clone()
    }

    pub(super) fn reference_of(&self, refresh_token: &str) -> Option<String> {
        let shared = self.sessions();
        let sessions = shared.lock();
        let origin = sessions.references.iter().find(|origin| origin.refresh_token == refresh_token)?;
        Some(origin.reference.clone())
    }

    pub(super) fn find_own(&self, credential: &Credential, grant: &Grant) -> Option<SharedSession> {
        let refresh_token = credential.refresh_token.as_ref()?;
        let shared = self.sessions();
        let sessions = shared.lock();
        knowing(sessions.own.get(&client_key(credential, grant))?, refresh_token)
    }

    /// A token that another process has rotated joins the session of its lineage, whose access token still serves.
    pub(super) fn add_own(
        &self,
        client: Credential,
        refresh_token: &str,
        kept_at: Option<String>,
        lineage: Option<Fingerprint>,
    ) -> SharedSession {
        let shared = self.sessions();
        let mut sessions = shared.lock();
        let of_client = sessions.own.entry(client).or_default();
        if let Some(session) = knowing(of_client, refresh_token) {
            return session;
        }
        for session in of_client.iter() {
            let mut locked = session.lock();
            if lineage.is_some() && locked.lineage == lineage && locked.kept_at == kept_at {
                locked.recognise(refresh_token);
                return session.clone();
            }
        }
        // A resolver may give each user's call a refresh token of its own.
        if of_client.len() == limits::CACHED_TOKENS {
            of_client.remove(0);
        }
        let mut session = Session::new(Some(refresh_token));
        (session.kept_at, session.lineage) = (kept_at, lineage);
        let session = Arc::new(Mutex::new(session));
        of_client.push(session.clone());
        session
    }

    pub(super) fn get_or_add(&self, credential: &Credential) -> SharedSession {
        let new = || Arc::new(Mutex::new(Session::new(credential.refresh_token.as_deref())));
        self.sessions().lock().recent.get_or_insert_ref(credential, new).clone()
    }

    pub(super) fn of_user(&self, key: String) -> SharedSession {
        let new = || {
            let mut session = Session::default();
            session.user = Some(Place { key: key.clone(), version: Version::default() });
            Arc::new(Mutex::new(session))
        };
        self.sessions().lock().users.get_or_insert_ref(&key, new).clone()
    }

    /// A user whose rotated refresh token was stored comes back with it, and should find the same access token.
    pub(super) fn alias(&self, credential: Credential, session: &SharedSession) {
        self.sessions().lock().recent.put(credential, session.clone());
    }
}

fn knowing(sessions: &[SharedSession], refresh_token: &str) -> Option<SharedSession> {
    let wanted = fingerprint(refresh_token);
    sessions.iter().rfind(|session| session.lock().knows(wanted)).cloned()
}

/// A credential less what may change while its sign-in goes on.
pub(super) fn client_key(credential: &Credential, grant: &Grant) -> Credential {
    if !grant.lives_on_refresh_token() {
        return Credential { refresh_token: None, ..credential.clone() };
    }
    let Credential { token_url, client_id, .. } = credential;
    Credential { token_url: token_url.clone(), client_id: client_id.clone(), ..Credential::default() }
}
