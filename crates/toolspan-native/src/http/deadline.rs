//! The time that one exchange has. It starts anew with each stride of a file that moves.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

#[derive(Clone)]
pub struct Deadline {
    timeout: Duration,
    stride: usize,
    progress: Arc<Mutex<Progress>>,
}

struct Progress {
    since: Instant,
    moved: usize,
}

impl Deadline {
    pub fn new(timeout: Duration, stride: usize) -> Self {
        Self { timeout, stride, progress: Arc::new(Progress { since: Instant::now(), moved: 0 }.into()) }
    }

    pub fn advance(&self, bytes: usize) {
        let mut progress = self.progress.lock();
        progress.moved += bytes;
        if progress.moved >= self.stride {
            *progress = Progress { since: Instant::now(), moved: progress.moved % self.stride };
        }
    }

    pub async fn passed(&self) {
        while let Some(left) = self.left() {
            sleep(left).await;
        }
    }

    fn left(&self) -> Option<Duration> {
        self.timeout.checked_sub(self.progress.lock().since.elapsed()).filter(|left| !left.is_zero())
    }
}
