//! Tells a client how to get a token: the protected resource's metadata (RFC 9728), and the challenges of RFC 6750.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde_json::json;
use tower_http::cors::{AllowHeaders, Any, CorsLayer};

use crate::issuer::Issuer;
use crate::server::Shared;

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

/// This server, as the issuer and its clients know it.
#[derive(Clone)]
pub(super) struct Resource {
    pub issuer: Arc<Issuer>,
    pub server: Arc<Shared>,
}

pub(super) enum Challenge {
    NoToken,
    InvalidToken(&'static str),
    /// With all the scopes that the call needs.
    InsufficientScope(Vec<String>),
}

impl Resource {
    /// The metadata is public, so any page may read it.
    pub fn routes(&self) -> Router {
        let cors = CorsLayer::new()
            .allow_origin(Any)
            .allow_methods([Method::GET])
            .allow_headers(AllowHeaders::mirror_request());
        let metadata = get(metadata).layer(cors).with_state(self.clone());
        Router::new().route(WELL_KNOWN, metadata.clone()).route(&format!("{WELL_KNOWN}/{{*path}}"), metadata)
    }

    pub fn challenge(&self, challenge: Challenge) -> Response {
        let (status, error, reason, scopes) = match challenge {
            Challenge::NoToken => (
                StatusCode::UNAUTHORIZED,
                None,
                "Send a token of this server's issuer as `Authorization: Bearer`",
                self.scopes(),
            ),
            Challenge::InvalidToken(reason) => {
                self.report_invalid_token(reason);
                (StatusCode::UNAUTHORIZED, Some("invalid_token"), reason, self.scopes())
            }
            Challenge::InsufficientScope(scopes) => {
                let reason = "The token lacks a scope that the tool requires";
                (StatusCode::FORBIDDEN, Some("insufficient_scope"), reason, scopes)
            }
        };
        let mut parameters = Vec::new();
        if let Some(error) = error {
            parameters.push(format!(r#"error="{error}", error_description="{reason}""#));
        }
        if !scopes.is_empty() {
            parameters.push(format!(r#"scope="{}""#, scopes.join(" ")));
        }
        let origin = self.issuer.audience().origin().ascii_serialization();
        parameters.push(format!(r#"resource_metadata="{origin}{WELL_KNOWN}{}""#, self.path()));
        (status, [(header::WWW_AUTHENTICATE, format!("Bearer {}", parameters.join(", ")))], reason)
            .into_response()
    }

    /// Few clients show the reason, so the log does. Anyone can send a token, so it has only the 1st, 10th, 100th…
    fn report_invalid_token(&self, reason: &'static str) {
        let count = self.server.metrics.count_invalid_token(reason);
        if count == 10_u64.pow(count.ilog10()) {
            (self.server.log)(&format!("Refused a token: {reason} ({count} so far)"));
        }
    }

    /// What a client should ask for when its user signs in. No model calls a tool that it is not shown, so a scope
    /// that is not asked for then would never be.
    fn scopes(&self) -> Vec<String> {
        match self.issuer.scopes() {
            [] => self.server.current().tools.required_scopes(),
            stated => stated.to_vec(),
        }
    }

    fn path(&self) -> &str {
        Some(self.issuer.audience().path()).filter(|path| *path != "/").unwrap_or_default()
    }
}

async fn metadata(State(resource): State<Resource>, uri: Uri) -> Response {
    // A client that has seen no challenge tries the endpoint's path, and then none.
    let path = uri.path().strip_prefix(WELL_KNOWN).unwrap_or_default();
    if ![resource.path(), "/mcp", ""].contains(&path) {
        return StatusCode::NOT_FOUND.into_response();
    }
    let mut document = json!({
        "resource": resource.issuer.resource(),
        "authorization_servers": [resource.issuer.url()],
        "bearer_methods_supported": ["header"],
    });
    let scopes = resource.scopes();
    if !scopes.is_empty() {
        document["scopes_supported"] = scopes.into();
    }
    ([(header::CONTENT_TYPE, "application/json")], document.to_string()).into_response()
}
