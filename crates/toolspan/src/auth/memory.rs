//! The secrets that come to light while a toolset is in use: resolved references and fetched tokens.

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lru::LruCache;
use parking_lot::Mutex;

use super::fields::add_all_secrets;
use crate::limits;
use crate::options::{Auth, Language};
use crate::redact::{SecretIndex, Secrets};

/// How many secrets of one owner are kept beside its current ones. A replaced token may still be valid.
const OLDER_SECRETS: usize = 16;

/// The latest secrets of each of the latest owners, so its size is bounded.
pub(crate) struct SecretMemory {
    /// The newest comes last.
    by_owner: Mutex<LruCache<String, Vec<String>>>,
    /// Counts the changes.
    version: AtomicU64,
}

impl Default for SecretMemory {
    fn default() -> Self {
        let owners = const { NonZero::new(limits::CACHED_TOKENS).unwrap() };
        Self { by_owner: Mutex::new(LruCache::sparse(owners)), version: AtomicU64::new(0) }
    }
}

impl SecretMemory {
    pub(super) fn remember(&self, owner: String, current: &[&str]) {
        if current.is_empty() {
            return;
        }
        let mut by_owner = self.by_owner.lock();
        let known = by_owner.get_or_insert_mut(owner, Vec::new);
        let count = known.len();
        known.retain(|secret| !current.contains(&secret.as_str()));
        if count - known.len() < current.len() {
            self.version.fetch_add(1, Ordering::Relaxed);
            known.drain(..known.len().saturating_sub(OLDER_SECRETS));
        }
        known.extend(current.iter().map(|secret| (*secret).to_owned()));
    }
}

/// All the secrets of one toolset.
#[derive(Default)]
pub(crate) struct SecretPool {
    /// Those that the program has given.
    given: Vec<Secrets>,
    /// What the calls of its APIs have found with the program's credentials.
    memories: Vec<Arc<SecretMemory>>,
    /// What calls have found with an `auth` of their own, which only a call with that same `auth` masks. Otherwise
    /// one user could guess at another's token, or choose words to be masked in another's answers.
    pub(super) of_callers: SecretMemory,
    of_users: OfUsers,
    latest: Mutex<Option<Indexed>>,
}

/// The same for a server's users. Every call has one, so their secrets are kept ready to be searched for.
struct OfUsers(Mutex<LruCache<String, Secrets>>);

impl Default for OfUsers {
    fn default() -> Self {
        Self(Mutex::new(LruCache::sparse(const { NonZero::new(limits::CACHED_TOKENS).unwrap() })))
    }
}

struct Indexed {
    index: Arc<SecretIndex>,
    /// The sum of the memories' versions when it was made.
    version: u64,
}

impl SecretPool {
    pub fn new(given: Vec<Secrets>, mut memories: Vec<Arc<SecretMemory>>) -> Self {
        // The APIs of one catalog share theirs.
        memories.sort_unstable_by_key(Arc::as_ptr);
        memories.dedup_by_key(|memory| Arc::as_ptr(memory));
        Self { given, memories, ..Self::default() }
    }

    /// What is to be masked for a caller who has brought `auth`.
    pub fn for_caller(&self, auth: Option<&Auth>, language: Language) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.share(self.index());
        if let Some(Auth(auth)) = auth {
            add_all_secrets(auth, language, &mut secrets);
            let mut by_caller = self.of_callers.by_owner.lock();
            if !by_caller.is_empty() {
                for token in by_caller.get(&auth.to_string()).into_iter().flatten() {
                    secrets.add(token);
                }
            }
        }
        secrets
    }

    pub(super) fn remember_of_user(&self, user: &str, found: &[&str]) {
        let mut by_user = self.of_users.0.lock();
        let known = by_user.get_or_insert_mut(user.to_owned(), Secrets::default);
        for secret in found {
            known.add(secret);
        }
        known.keep_newest(OLDER_SECRETS);
    }

    pub(super) fn recall_of_user(&self, user: &str, secrets: &mut Secrets) {
        if let Some(known) = self.of_users.0.lock().get(user) {
            secrets.extend(known);
        }
    }

    /// Made again only when a memory has changed.
    pub(super) fn index(&self) -> Arc<SecretIndex> {
        let mut latest = self.latest.lock();
        let version = self.memories.iter().map(|memory| memory.version.load(Ordering::Relaxed)).sum();
        if let Some(indexed) = latest.as_ref().filter(|indexed| indexed.version == version) {
            return indexed.index.clone();
        }
        let mut found = Vec::new();
        for memory in &self.memories {
            for (_, texts) in memory.by_owner.lock().iter() {
                let mut secrets = Secrets::default();
                for text in texts {
                    secrets.add(text);
                }
                found.push(secrets);
            }
        }
        let index = Arc::new(SecretIndex::new(self.given.iter().chain(&found)));
        *latest = Some(Indexed { index: index.clone(), version });
        index
    }
}
