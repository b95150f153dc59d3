//! A turn to change one entry, which one task of all replicas has at a time.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Store;
use super::backend::Expiry;
use super::cipher::{Key, random_secret};
use super::error::{Result, StoreError};

/// How long the lease of a holder that was killed stands in the way.
const TERM: Duration = Duration::from_secs(10);
const RENEWAL: Duration = Duration::from_secs(2);
/// Longer than a request for a token may take.
const PATIENCE: Duration = Duration::from_secs(40);
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// It is renewed until it is dropped.
pub(crate) struct Lease {
    _renewing: DropGuard,
}

struct Claim {
    store: Store,
    key: Key,
    holder: Vec<u8>,
}

impl Lease {
    pub(super) async fn acquire(store: &Store, key: &Key) -> Result<Self> {
        let claim =
            Claim { store: store.clone(), key: key.of_lease(), holder: random_secret()?.into_bytes() };
        let (deadline, mut pause) = (Instant::now() + PATIENCE, FIRST_PAUSE);
        while !claim.try_take().await? {
            if Instant::now() > deadline {
                return Err(StoreError::Busy);
            }
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        let dropped = CancellationToken::new();
        store.0.leases.spawn(claim.hold_until(dropped.clone()));
        Ok(Self { _renewing: dropped.drop_guard() })
    }
}

impl Claim {
    async fn try_take(&self) -> Result<bool> {
        let entries = &self.store.0.entries;
        let found = entries.find(&self.key).await?;
        // A lease may have run out in the outage while its holder still has a value to write.
        if found.exists() || entries.backend.has_just_returned() {
            return Ok(false);
        }
        entries.replace(found, Some(&self.holder), Expiry::After(TERM)).await
    }

    async fn hold_until(self, dropped: CancellationToken) {
        // After a failure, the next renewal tries again, or the lease runs out.
        while dropped.run_until_cancelled(sleep(RENEWAL)).await.is_some() {
            _ = self.set(Some(&self.holder)).await;
        }
        _ = self.set(None).await;
    }

    /// Leaves alone a lease that has passed to another.
    async fn set(&self, value: Option<&[u8]>) -> Result<()> {
        let entries = &self.store.0.entries;
        let found = entries.find(&self.key).await?;
        if entries.open(&found).await?.is_none_or(|holder| holder == self.holder) {
            entries.replace(found, value, Expiry::After(TERM)).await?;
        }
        Ok(())
    }
}
