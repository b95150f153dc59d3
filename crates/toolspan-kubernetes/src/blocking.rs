//! Work on a large spec, which must not hold up a server's calls or the operator's probes.

use tokio::runtime::{Handle, RuntimeFlavor};

/// Hands this thread's other tasks to another thread meanwhile, where the runtime has several.
pub fn blocking<T>(work: impl FnOnce() -> T) -> T {
    match Handle::current().runtime_flavor() {
        RuntimeFlavor::MultiThread => tokio::task::block_in_place(work),
        _ => work(),
    }
}
