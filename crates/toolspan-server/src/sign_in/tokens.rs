//! Does the core's steps on users' tokens, in the server's store.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use toolspan::{Reply, StoreAction, StoreStep};
use toolspan_native::Host;

use crate::store::{Key, Lease, Store, StoreError};

pub(crate) fn keeping_tokens_in(store: Store, host: Host) -> Host {
    let keeper = Arc::new(Keeper { store, leases: Mutex::default() });
    host.with_user_store(move |step| {
        let keeper = keeper.clone();
        async move { keeper.perform(step).await.unwrap_or_else(|error| Reply::Failed(error.to_string())) }
    })
}

struct Keeper {
    store: Store,
    leases: Mutex<HashMap<String, Lease>>,
}

impl Keeper {
    async fn perform(&self, StoreStep { key: name, action }: StoreStep) -> Result<Reply, StoreError> {
        let key = Key::new("tokens", &[&name]);
        match action {
            StoreAction::Get => return Ok(self.store.get(&key).await?.map_or(Reply::Missing, Reply::Secret)),
            StoreAction::Put { content } => self.store.put(&key, &content, None).await?,
            StoreAction::Lock => {
                let lease = self.store.lease(&key).await?;
                self.leases.lock().insert(name, lease);
            }
            StoreAction::Unlock => drop(self.leases.lock().remove(&name)),
        }
        Ok(Reply::Continue)
    }
}
