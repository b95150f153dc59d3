//! The three requests that a user's browser makes of this server.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::get;
use serde_json::json;
use toolspan::sign_in::{OAuthClient, UserSignIn};
use toolspan::{Auth, Credential, ErrorKind, Machine, Options, Toolset};

use super::link::Purpose;
use super::page::Page;
use super::trip::Trip;
use super::{NO_CLIENT, Party, SignIns};
use crate::random::random_text;
use crate::server::Shared;

#[derive(Clone)]
struct Site {
    server: Arc<Shared>,
    sign_ins: Arc<SignIns>,
}

pub(crate) fn routes(server: &Arc<Shared>) -> Router {
    let Some(sign_ins) = server.sign_ins.clone() else { return Router::new() };
    Router::new()
        .route("/sign-in/start/{id}", get(start))
        .route("/sign-in/issuer", get(back_from_issuer))
        .route("/sign-in/api", get(back_from_api))
        .route("/sign-in/api/{*name}", get(back_from_api))
        .layer(map_response(keep_private))
        .with_state(Site { server: server.clone(), sign_ins })
}

/// These addresses hold links and codes.
async fn keep_private(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    response
}

/// A link may have been passed on, so the issuer is first asked who has opened it.
async fn start(State(site): State<Site>, Path(id): Path<String>) -> Result<Response, Page> {
    let purpose = site.sign_ins.links.open(&id).await?.ok_or(Page::Expired)?;
    let nonce = random_text().map_err(Page::Failed)?;
    let redirect_uri = site.sign_ins.redirect_uri(Party::Issuer);
    let begun = site.run(site.client_at_issuer(&nonce).await?.begin(Some(&redirect_uri))).await?;
    site.sign_ins.send_to(Party::Issuer, begun, purpose, Some(nonce)).await
}

async fn back_from_issuer(
    State(site): State<Site>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Response, Page> {
    let query = query.unwrap_or_default();
    let trip = site.sign_ins.receive_from(Party::Issuer, &query, &headers).await?;
    site.check_user(&trip, &format!("?{query}")).await?;
    let sign_in = site.sign_in_for(&trip.purpose).await?;
    let party = Party::Api(sign_in.name());
    let begun = site.run(sign_in.begin(&site.sign_ins.redirect_uri(party))).await?;
    site.sign_ins.send_to(party, begun, trip.purpose, None).await
}

async fn back_from_api(
    State(site): State<Site>,
    name: Option<Path<String>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Result<Page, Page> {
    let (party, query) = (Party::Api(name.as_ref().map(|name| name.as_str())), query.unwrap_or_default());
    let Trip { purpose, pending, .. } = site.sign_ins.receive_from(party, &query, &headers).await?;
    let sign_in = site.sign_in_for(&purpose).await?;
    let finished = site.run(sign_in.finish(&pending, &format!("?{query}"))).await;
    // After a mere failure, the link can be tried again. If it cannot be ended, the next call finds the tokens anyway.
    if matches!(finished, Ok(()) | Err(Page::Refused(_))) {
        _ = site.sign_ins.links.end(&purpose.key).await;
    }
    finished.map(|()| Page::SignedIn(sign_in.to_string()))
}

impl Site {
    async fn check_user(&self, trip: &Trip, callback: &str) -> Result<(), Page> {
        let (issuer, nonce) = (&self.sign_ins.issuer, trip.nonce.as_deref().unwrap_or_default());
        let signed_in = self.run(self.client_at_issuer(nonce).await?.finish(&trip.pending, callback)).await?;
        let id_token = signed_in.id_token.ok_or_else(|| self.failure("The issuer has given no ID token"))?;
        let client_id = issuer.client().client_id.as_deref().unwrap_or_default();
        match issuer.user_of_id_token(&id_token, client_id, nonce).await {
            Ok(user) if user.id() == trip.purpose.user => Ok(()),
            Ok(_) => Err(Page::WrongUser),
            Err(rejection) => Err(self.failure(rejection)),
        }
    }

    async fn client_at_issuer(&self, nonce: &str) -> Result<OAuthClient, Page> {
        let issuer = &self.sign_ins.issuer;
        if issuer.client().client_id.is_none() {
            return Err(self.failure(NO_CLIENT));
        }
        let metadata = issuer.metadata().await.map_err(|_| self.failure("The issuer cannot be reached"))?;
        let client = Credential {
            issuer: Some(issuer.url().to_owned()),
            authorization_url: metadata.authorization_endpoint.clone().map(String::from),
            token_url: metadata.token_endpoint.clone().map(String::from),
            scopes: vec!["openid".to_owned()],
            authorization_params: [("nonce".to_owned(), nonce.to_owned())].into(),
            ..issuer.client().clone()
        };
        // The API that the issuer guards is this server.
        let base_url = Some(issuer.audience().to_string());
        let options = Options { base_url, verify_ssl: issuer.ca_file().cloned(), ..Options::default() };
        let this_server = Toolset::parse(r#"{"openapi": "3.1.0", "paths": {}}"#, options);
        let client = this_server.and_then(|api| api.oauth_client(None, Some(&Auth(json!(client)))));
        client.map_err(|error| self.failure(error))
    }

    /// The tools may have been reloaded since the link was made.
    async fn sign_in_for(&self, purpose: &Purpose) -> Result<UserSignIn, Page> {
        let sign_in =
            self.server.current().tools.user_sign_in(&purpose.tool, &purpose.user).ok_or(Page::Expired)?;
        if self.run(sign_in.key()).await? == purpose.key { Ok(sign_in) } else { Err(Page::Expired) }
    }

    async fn run<T: Send + 'static>(&self, machine: Machine<T>) -> Result<T, Page> {
        self.server.current().tools.host().run(machine).await.map_err(|error| match error.kind() {
            ErrorKind::SignInRefused => Page::Refused(error.to_string()),
            _ => self.failure(error),
        })
    }

    /// It is for the operator to put right, so it is logged too.
    fn failure(&self, cause: impl ToString) -> Page {
        let cause = cause.to_string();
        (self.server.log)(&format!("A user could not sign in: {}", cause.replace(char::is_control, " ")));
        Page::Failed(cause)
    }
}
