//! `toolspan login`.

mod loopback;

use std::time::Duration;

use clap::{Args, ValueHint};
use loopback::{Callback, Loopback};
use toolspan::catalog::{Catalog, ProviderSignIn};
use toolspan::sign_in::{DeviceSignIn, OAuthClient, SignIn, SignedIn};
use toolspan::{ErrorKind, Grant, VerifySsl};
use toolspan_native::{Host, browser};

use super::file::CatalogFlag;
use crate::error::{Error, Exit, Result};
use crate::flags::{List, OAuthClientFlags};
use crate::output;
use crate::session::Session;

const LISTED_SCOPES: usize = 20;

/// Sign in to a catalog's provider with OAuth, and keep the tokens in the vault
#[derive(Args)]
pub struct Login {
    /// The provider
    name: String,
    #[command(flatten)]
    catalog: CatalogFlag,
    /// Use the device flow, in which you type a code into a browser anywhere
    #[arg(long, conflicts_with_all = ["no_browser", "port"])]
    device: bool,
    /// Only print the address of the sign-in page
    #[arg(long)]
    no_browser: bool,
    /// The port that the browser comes back to. By default the redirect URI's, or any free one
    #[arg(long)]
    port: Option<u16>,
    /// Other origins that the provider may use from now on, such as its token URL's
    #[arg(long, value_name = "A,B")]
    allowed_origins: Vec<List>,
    /// Whether to check the API's certificate, or the CA file to check it with
    #[arg(long, value_name = "true|false|FILE", value_hint = ValueHint::FilePath)]
    verify_ssl: Option<String>,
    #[command(
        flatten,
        next_help_heading = "The client, which is remembered (a REF is env:NAME, file:PATH or keyring:NAME)"
    )]
    client: Box<OAuthClientFlags>,
}

/// A sign-in that waits for its user.
enum Begun {
    InBrowser(SignIn, Loopback),
    OnDevice(DeviceSignIn),
}

impl Login {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        self.catalog.must_exist()?;
        let catalog = self.catalog.open(session, self.verify_ssl.as_deref().map(verify_ssl))?;
        let (given, allowed_origins) = (self.client.given().0.into(), List::join(&self.allowed_origins));
        let provider = catalog.current()?.sign_in(&self.name, &given, &allowed_origins)?;
        let (host, client) = (catalog.host(), provider.client()?);
        if provider.settings().scopes.is_empty() {
            mention_scopes(&client);
        }
        let (signed_in, callback) = match self.begin(host, &client, &provider).await? {
            Begun::InBrowser(sign_in, loopback) => {
                let callback = self.await_browser(&sign_in, loopback).await?;
                (host.run(client.finish(&sign_in.pending, &callback.url)).await, Some(callback))
            }
            Begun::OnDevice(sign_in) => {
                self.show_code(&sign_in);
                (host.run(client.finish_device(&sign_in.pending)).await, None)
            }
        };
        let report = match signed_in {
            Ok(signed_in) => self.keep(host, &provider, signed_in).await,
            Err(error) => Err(error),
        };
        if let Some(callback) = callback {
            callback.answer(report.as_ref().map(drop)).await;
        }
        output::print(report?)?;
        Ok(Exit::Success)
    }

    /// Unless a flag chooses the flow, it is the one that suits this machine, or else the one that the server has.
    async fn begin(&self, host: &Host, client: &OAuthClient, provider: &ProviderSignIn) -> Result<Begun> {
        let settings = provider.settings();
        let on_device = async || host.run(client.begin_device()).await.map(Begun::OnDevice);
        if self.device {
            return Ok(on_device().await?);
        }
        let may_use_device = !self.no_browser && self.port.is_none();
        let prefers_device = settings.grant == Some(Grant::DeviceCode) || browser::launchers().is_err();
        if may_use_device && prefers_device {
            match on_device().await {
                Ok(begun) => return Ok(begun),
                Err(error) if error.kind() == ErrorKind::InvalidOption => {}
                Err(error) => output::say(format_args!("Note: The device flow cannot be used. {error}")),
            }
        }
        let loopback = Loopback::listen(settings.redirect_uri.as_deref(), self.port).await?;
        match host.run(client.begin(Some(loopback.redirect_uri()))).await {
            Ok(sign_in) => Ok(Begun::InBrowser(sign_in, loopback)),
            Err(error) if may_use_device && !prefers_device => Ok(on_device().await.map_err(|_| error)?),
            Err(error) => Err(error.into()),
        }
    }

    async fn await_browser(&self, sign_in: &SignIn, loopback: Loopback) -> Result<Callback> {
        let launchers = browser::launchers().ok().filter(|_| !self.no_browser);
        let how = if launchers.is_some() {
            "go on in your browser, or open this address"
        } else {
            "open this address"
        };
        output::say(format_args!("To sign in to {}, {how}:\n\n  {}\n", self.name, sign_in.url));
        let takes_paste = launchers.is_none() || !loopback.is_listening();
        if let Some(launchers) = launchers {
            let url = sign_in.url.clone();
            tokio::spawn(async move {
                if let Err(reason) = browser::open(&launchers, &url).await {
                    output::say(format_args!("No browser could be opened: {reason}"));
                }
            });
        }
        let coming_back = loopback.callback(&sign_in.state, takes_paste);
        let in_time = tokio::time::timeout(Duration::from_secs(sign_in.expires_in), coming_back).await;
        in_time.map_err(|_| Error::failed("The sign-in was not finished in time. Start it again"))?
    }

    fn show_code(&self, sign_in: &DeviceSignIn) {
        let (url, code) =
            (sign_in.complete_url.as_ref().unwrap_or(&sign_in.url), output::one_line(&sign_in.user_code));
        output::say(format_args!(
            "To sign in to {}, open this address in any browser:\n\n  {url}\n",
            self.name
        ));
        output::say(format_args!("Your code is {code}"));
    }

    /// Gives the report for the user.
    async fn keep(
        &self,
        host: &Host,
        provider: &ProviderSignIn,
        signed_in: SignedIn,
    ) -> toolspan::Result<String> {
        let tokens = signed_in.tokens.clone();
        let saved = host.run(provider.keep(signed_in)).await?;
        let mut report = format!("Signed in to {}.", self.name);
        let others = other_users(&saved, provider.credential_name(), &self.name);
        if !others.is_empty() {
            report += &format!(" The credential is also used by {}.", others.join(", "));
        }
        if tokens.refresh_token.is_none() && tokens.expires_at.is_some() {
            report += "\nThe server gave no refresh token, so you must sign in again when this token expires. Many give \
                       one for the scope offline_access, and Google for --authorization-param access_type=offline.";
        }
        Ok(report)
    }
}

fn verify_ssl(text: &str) -> VerifySsl {
    text.to_lowercase().parse().map_or_else(|_| VerifySsl::CaFile(text.to_owned()), VerifySsl::Enabled)
}

fn other_users(catalog: &Catalog, credential: &str, provider: &str) -> Vec<String> {
    let users =
        catalog.credentials().into_iter().filter(|info| info.name == credential).flat_map(|info| info.users);
    users.filter(|user| user != provider).collect()
}

fn mention_scopes(client: &OAuthClient) {
    let offered = client.offered_scopes();
    if !offered.is_empty() {
        let more = if offered.len() > LISTED_SCOPES { ", …" } else { "" };
        let listed = offered[..offered.len().min(LISTED_SCOPES)].join(", ");
        output::say(format_args!(
            "Note: No --scopes are given. The spec offers {}{more}",
            output::one_line(&listed)
        ));
    }
}
