//! The approval page, on loopback, for clients that have no elicitation.
//!
//! Questions that are open together share one [`Tab`], which shows them in turn. Each tab has a secret address.

mod html;
mod routes;
mod tab;

use std::collections::VecDeque;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use parking_lot::Mutex;
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use toolspan::mcp::ApprovalRound;
use toolspan_native::browser;

pub use self::tab::{Ending, OpenQuestion};
use self::tab::{Question, Tab};
use super::browser::Redirect;
use crate::random::random_text;

/// How many tabs can still say what became of their questions.
const KEPT_TABS: usize = 32;

/// It listens from its first question on.
#[derive(Default)]
pub struct Page(Mutex<Option<Listening>>);

struct Listening {
    site: Arc<Site>,
    _server: AbortOnDropHandle<io::Result<()>>,
}

/// What the routes share.
struct Site {
    address: SocketAddr,
    /// The newest is last.
    tabs: Mutex<VecDeque<Arc<Tab>>>,
    closed: CancellationToken,
}

impl Page {
    /// Puts the question on the page. The error says why no browser can show it, and never has the address.
    pub fn ask(&self, round: &ApprovalRound) -> Result<OpenQuestion, String> {
        let launchers = browser::launchers()?;
        let site =
            self.site().map_err(|error| format!("no port could be opened for it ({})", error.kind()))?;
        let question = Arc::new(Question::of(round));
        let mut tabs = site.tabs.lock();
        if let Some(open) = tabs.back().and_then(|tab| tab.join(&question)) {
            return Ok(open);
        }
        let secret = random_text()?;
        let redirect = Redirect::write(&format!("http://{}/{secret}/0", site.address))?;
        let url = toolspan_native::file_url(redirect.path()).ok_or("the temporary folder has no URL")?;
        let (tab, open) = Tab::new(secret, redirect, question);
        if tabs.len() >= KEPT_TABS
            && let Some(oldest) = tabs.iter().position(|tab| tab.is_finished())
        {
            tabs.remove(oldest);
        }
        tabs.push_back(tab.clone());
        let tab = Arc::downgrade(&tab);
        tokio::spawn(async move {
            if let Err(reason) = browser::open(&launchers, &url).await
                && let Some(tab) = tab.upgrade()
            {
                tab.fail_to_open(&reason);
            }
        });
        Ok(open)
    }

    /// Deletes the files that no browser has followed. The process may end with no destructor run.
    pub fn close(&self) {
        if let Some(listening) = &*self.0.lock() {
            listening.site.closed.cancel();
            for tab in &*listening.site.tabs.lock() {
                tab.delete_redirect();
            }
        }
    }

    fn site(&self) -> io::Result<Arc<Site>> {
        let mut listening = self.0.lock();
        if let Some(listening) = &*listening {
            return Ok(listening.site.clone());
        }
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let (tabs, closed) = Default::default();
        let site = Arc::new(Site { address: listener.local_addr()?, tabs, closed });
        let serving = axum::serve(TcpListener::from_std(listener)?, routes::router(site.clone()));
        let server = AbortOnDropHandle::new(tokio::spawn(serving.into_future()));
        *listening = Some(Listening { site: site.clone(), _server: server });
        Ok(site)
    }
}

impl Site {
    fn tab(&self, secret: &str) -> Option<Arc<Tab>> {
        self.tabs.lock().iter().find(|tab| tab.secret.as_bytes().ct_eq(secret.as_bytes()).into()).cloned()
    }
}
