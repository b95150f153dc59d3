//! Keeps an issuer's keys current, without letting callers decide how often it is asked.

use std::num::NonZeroUsize;
use std::sync::{Arc, Weak};
use std::time::Duration;

use lru::LruCache;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::time::{Instant, sleep};

use super::Rejection;
use super::discovery::{Discovery, Failure, Metadata};
use super::keys::Keys;
use crate::Log;
use crate::user::User;

/// A key that is withdrawn stops working within this time.
const REFRESH_PERIOD: Duration = Duration::from_secs(5 * 60);
/// How long the last keys serve while the issuer is down.
const LONGEST_USE: Duration = Duration::from_secs(24 * 60 * 60);
/// Tokens with unknown keys cause one reading in this time, after a burst of a few.
pub(crate) const REFETCH_PERIOD: Duration = Duration::from_secs(5);
const REFETCH_BURST: u32 = 3;
const MOST_TOKENS: NonZeroUsize = NonZeroUsize::new(10_000).unwrap();

/// What the issuer published at one time.
pub(super) struct Publication {
    pub metadata: Arc<Metadata>,
    pub keys: Keys,
    read_at: Instant,
    /// By the token's digest. They go when these keys are replaced, so none outlives its key.
    validated: Mutex<LruCache<[u8; 32], Arc<User>>>,
}

impl Publication {
    /// The user of a token that these keys have validated. It may have expired since.
    pub fn recall(&self, token: &str) -> Option<Arc<User>> {
        let digest: [u8; 32] = Sha256::digest(token).into();
        self.validated.lock().get(&digest).cloned()
    }

    pub fn remember(&self, token: &str, user: Arc<User>) {
        let digest = Sha256::digest(token).into();
        self.validated.lock().put(digest, user);
    }
}

pub(super) struct Publications {
    discovery: Discovery,
    log: Log,
    latest: Mutex<Option<Arc<Publication>>>,
    /// Held for as long as a reading runs.
    reader: Arc<tokio::sync::Mutex<Reader>>,
}

struct Reader {
    has_failed: bool,
    last_ended: Instant,
    allowance: Allowance,
}

impl Publications {
    /// Fails only for an issuer that goes by another name, which waiting will not mend.
    pub async fn follow(discovery: Discovery, log: Log) -> Result<Arc<Self>, String> {
        let first = discovery.read().await;
        if let Err(failure @ Failure::Misnamed(_)) = first {
            return Err(format!("The issuer cannot be used: {failure}"));
        }
        let now = Instant::now();
        let reader = Reader { has_failed: false, last_ended: now, allowance: Allowance { whole_at: now } };
        let this =
            Arc::new(Self { discovery, log, latest: Mutex::default(), reader: Arc::new(reader.into()) });
        this.take_in(first, &mut *this.reader.lock().await);
        tokio::spawn(refresh_regularly(Arc::downgrade(&this)));
        Ok(this)
    }

    pub fn current(&self) -> Option<Arc<Publication>> {
        self.latest.lock().clone().filter(|latest| latest.read_at.elapsed() < LONGEST_USE)
    }

    /// The current one, which is first read again if its keys will not do. It may then still lack the key.
    pub async fn with(
        self: &Arc<Self>,
        will_do: impl Fn(&Keys) -> bool,
    ) -> Result<Arc<Publication>, Rejection> {
        let asked = Instant::now();
        if let Some(current) = self.current().filter(|current| will_do(&current.keys)) {
            return Ok(current);
        }
        let mut reader = self.reader.clone().lock_owned().await;
        // All who have waited for a reading share it.
        if reader.last_ended <= asked && reader.allowance.spend(Instant::now()) {
            let this = self.clone();
            // A caller who hangs up must not use up the allowance for nothing.
            let reading = tokio::spawn(async move {
                this.read(&mut reader).await;
                reader
            });
            reader = reading.await.map_err(|_| Rejection::Unavailable)?;
        }
        self.current().filter(|_| !reader.has_failed).ok_or(Rejection::Unavailable)
    }

    async fn read(&self, reader: &mut Reader) {
        self.take_in(self.discovery.read().await, reader);
    }

    fn take_in(&self, reading: Result<(Metadata, Keys), Failure>, reader: &mut Reader) {
        match (&reading, reader.has_failed) {
            (Ok(_), true) => (self.log)("The issuer's keys can be read again"),
            (Err(failure), false) => {
                (self.log)(&format!("Warning: the issuer's keys cannot be read: {failure}"))
            }
            _ => {}
        }
        (reader.has_failed, reader.last_ended) = (reading.is_err(), Instant::now());
        if let Ok((metadata, keys)) = reading {
            let validated = Mutex::new(LruCache::sparse(MOST_TOKENS));
            let publication =
                Publication { metadata: metadata.into(), keys, read_at: Instant::now(), validated };
            *self.latest.lock() = Some(publication.into());
        }
    }
}

async fn refresh_regularly(publications: Weak<Publications>) {
    loop {
        sleep(REFRESH_PERIOD).await;
        let Some(publications) = publications.upgrade() else { return };
        publications.read(&mut *publications.reader.lock().await).await;
    }
}

/// A token bucket, kept as the time at which it is full again.
struct Allowance {
    whole_at: Instant,
}

impl Allowance {
    fn spend(&mut self, now: Instant) -> bool {
        let whole_at = self.whole_at.max(now) + REFETCH_PERIOD;
        let is_allowed = whole_at - now <= REFETCH_PERIOD * REFETCH_BURST;
        if is_allowed {
            self.whole_at = whole_at;
        }
        is_allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_allowance_is_a_burst_and_then_one_in_each_period() {
        let start = Instant::now();
        let mut allowance = Allowance { whole_at: start };
        let mut spent_at = |now| (0..100).filter(|_| allowance.spend(now)).count();
        assert_eq!(spent_at(start), 3);
        assert_eq!(spent_at(start + REFETCH_PERIOD / 2), 0);
        assert_eq!(spent_at(start + REFETCH_PERIOD), 1);
        assert_eq!(spent_at(start + REFETCH_PERIOD * 1000), 3);
    }
}
