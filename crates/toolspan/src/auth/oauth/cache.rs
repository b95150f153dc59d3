//! Which session a credential belongs to.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;

use super::session::{Fingerprint, Session, SharedSession};
use crate::limits;
use crate::options::{Credential, Grant};

/// OAuth 2 tokens. They can outlast a toolset, as they must across a reload: see `Toolset::keep_tokens_in`.
#[derive(Default)]
pub struct TokenCache(Mutex<Arc<Mutex<Sessions>>>);

struct Sessions {
    /// The program's own, which are few, and are never dropped. Each has its [`client_key`].
    own: HashMap<Credential, Vec<SharedSession>>,
    /// Those that came with a call. They are keyed by the whole credential, so that no two users can meet.
    of_users: LruCache<Credential, SharedSession>,
    /// The reference that each of these refresh tokens was read from.
    references: Vec<Origin>,
}

struct Origin {
    refresh_token: String,
    reference: String,
}

impl Default for Sessions {
    fn default() -> Self {
        let of_users = LruCache::sparse(const { NonZero::new(limits::CACHED_TOKENS).unwrap() });
        Self { own: HashMap::new(), of_users, references: Vec::new() }
    }
}

impl TokenCache {
    /// Says that the program has read the refresh token of its own `auth` from this reference. The tokens that replace
    /// it are then stored there, as a catalog's are.
    pub fn store_at(&self, refresh_token: &str, reference: &str) {
        let origin = Origin { refresh_token: refresh_token.to_owned(), reference: reference.to_owned() };
        self.sessions().lock().references.push(origin);
    }

    /// From now on it holds the same tokens as `other`.
    pub(crate) fn join(&self, other: &Self) {
        let sessions = other.sessions();
        *self.0.lock() = sessions;
    }

    fn sessions(&self) -> Arc<Mutex<Sessions>> {
        self.0.lock().clone()
    }

    pub(super) fn reference_of(&self, credential: &Credential) -> Option<String> {
        let token = credential.refresh_token.as_ref()?;
        let shared = self.sessions();
        let sessions = shared.lock();
        let origin = sessions.references.iter().find(|origin| origin.refresh_token == *token)?;
        Some(origin.reference.clone())
    }

    pub(super) fn find_own(&self, credential: &Credential, grant: Grant) -> Option<SharedSession> {
        let shared = self.sessions();
        let sessions = shared.lock();
        knowing(sessions.own.get(&client_key(credential, grant))?, credential)
    }

    /// A token that another process has rotated joins the session of its lineage, whose access token still serves.
    pub(super) fn add_own(
        &self,
        credential: &Credential,
        grant: Grant,
        kept_at: Option<String>,
        lineage: Option<Fingerprint>,
    ) -> SharedSession {
        let shared = self.sessions();
        let mut sessions = shared.lock();
        let of_client = sessions.own.entry(client_key(credential, grant)).or_default();
        if let Some(session) = knowing(of_client, credential) {
            return session;
        }
        let token = credential.refresh_token.as_deref();
        for session in of_client.iter() {
            let mut locked = session.lock();
            if let Some(token) = token
                && lineage.is_some()
                && locked.lineage == lineage
                && locked.kept_at == kept_at
            {
                locked.recognise(token);
                return session.clone();
            }
        }
        let mut session = Session::new(token);
        (session.kept_at, session.lineage) = (kept_at, lineage);
        let session = Arc::new(Mutex::new(session));
        of_client.push(session.clone());
        session
    }

    pub(super) fn of_user(&self, credential: &Credential) -> SharedSession {
        let new = || Arc::new(Mutex::new(Session::new(credential.refresh_token.as_deref())));
        self.sessions().lock().of_users.get_or_insert_ref(credential, new).clone()
    }

    /// A user whose rotated refresh token was stored comes back with it, and should find the same access token.
    pub(super) fn alias(&self, credential: Credential, session: &SharedSession) {
        self.sessions().lock().of_users.put(credential, session.clone());
    }
}

fn knowing(sessions: &[SharedSession], credential: &Credential) -> Option<SharedSession> {
    match &credential.refresh_token {
        Some(token) => sessions.iter().rfind(|session| session.lock().knows(token)).cloned(),
        None => sessions.first().cloned(),
    }
}

/// A credential less what may change while its sign-in goes on.
fn client_key(credential: &Credential, grant: Grant) -> Credential {
    let mut key = credential.clone();
    if let Some(token) = &mut key.refresh_token {
        token.clear();
    }
    if grant == Grant::RefreshToken {
        let Credential { token_url, client_id, .. } = key;
        key = Credential { token_url, client_id, grant: Some(grant), ..Credential::default() };
    }
    key
}
