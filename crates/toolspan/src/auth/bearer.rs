//! OAuth 2 as a scheme: which operations get its access token, and where.

use super::credentials::{Credentials, GivenBy};
use super::keys::{in_header, sendable};
use super::oauth::{Authorizer, OAuth};
use super::scheme::{Attempt, AuthScheme, Endpoint, is_wanted};
use crate::model::Security;
use crate::options::{Credential, CredentialType, Grant, Language};
use crate::transport::{Attachment, Signing, Unsigned};

pub(super) struct OAuthBearer {
    pub oauth: OAuth,
    /// The only security scheme that it is for.
    only_for: Option<String>,
    /// The token's place. It holds the token already where a sign-in gave no way to renew that.
    attachment: Attachment,
}

impl OAuthBearer {
    pub fn takes(credential: &Credential) -> bool {
        let Credential { kind, grant, client_id, refresh_token, private_key, .. } = credential;
        match kind {
            Some(kind) => *kind == CredentialType::Oauth2,
            None => {
                grant.is_some() || client_id.is_some() || refresh_token.is_some() || private_key.is_some()
            }
        }
    }

    pub fn new(
        credential: Credential,
        only_for: Option<&str>,
        given_by: GivenBy<'_>,
        language: Language,
    ) -> Result<Self, String> {
        let mut oauth = OAuth::new(credential, language)?;
        oauth.is_per_call = matches!(given_by, GivenBy::Caller);
        if let (GivenBy::References(resolved), Some(token)) = (given_by, &oauth.credential.refresh_token) {
            oauth.kept_at = super::stored::reference_to(token, resolved);
        }
        let Credential { header, token, refresh_token, .. } = &oauth.credential;
        let token = match token {
            Some(token) if oauth.grant.needs_sign_in() && refresh_token.is_none() => {
                sendable(Some(token), "token", language)?
            }
            _ => "",
        };
        let attachment = match header {
            Some(name) if !name.eq_ignore_ascii_case("authorization") => in_header(name, token)?,
            _ => Attachment::authorization("Bearer", token),
        };
        Ok(Self { oauth, only_for: only_for.map(str::to_owned), attachment })
    }

    fn is_wanted(&self, security: &Security) -> bool {
        is_wanted(security, self.only_for.as_deref(), self.oauth.credential.kind.is_some())
    }
}

impl AuthScheme for OAuthBearer {
    fn plan(&self, endpoint: &Endpoint<'_>) -> Vec<Attachment> {
        if endpoint.tokens.is_none() || !self.is_wanted(endpoint.security) {
            return Vec::new();
        }
        vec![self.attachment.clone()]
    }

    fn sign<'a>(&'a self, attempt: Attempt<'a>, attachments: &'a mut Vec<Attachment>) -> Signing<'a, ()> {
        Box::pin(async move {
            let Attempt { endpoint, host, refused, secrets, .. } = attempt;
            let Endpoint { security, schemes, server, api_server, is_public_only, transport, tokens, .. } =
                endpoint;
            let Some(tokens) = tokens.filter(|_| self.can_renew()) else { return Ok(()) };
            let authorizer = Authorizer {
                host,
                transport,
                tokens,
                schemes,
                oauth: &self.oauth,
                security,
                server,
                api_server,
                is_server_public_only: is_public_only,
            };
            let refused = refused.first().map(|bearer| bearer.secret.as_str());
            let token = authorizer.token(refused, secrets).await;
            let token =
                token.map_err(|response| Unsigned { lacking: "OAuth token", response: response.into() })?;
            *attachments = vec![Attachment { secret: token, ..self.attachment.clone() }];
            Ok(())
        })
    }

    fn can_renew(&self) -> bool {
        self.attachment.is_pending()
    }

    fn grant_lacking_token_url(&self, security: Option<&Security>) -> Option<Grant> {
        let Credential { token_url, issuer, .. } = &self.oauth.credential;
        let lacks_url = self.can_renew()
            && token_url.is_none()
            && issuer.is_none()
            && !self.oauth.may_be_service_account();
        (lacks_url && security.is_none_or(|security| self.is_wanted(security)))
            .then(|| self.oauth.grant.clone())
    }

    fn needs_sign_in(&self) -> bool {
        self.oauth.grant.needs_sign_in()
    }

    fn has_asked_for_token(&self) -> bool {
        self.oauth.has_asked_for_token()
    }
}

impl Credentials {
    /// Whether one of them is exchanged for a token.
    pub fn takes_token(&self) -> bool {
        self.schemes().any(|scheme| scheme.can_renew())
    }

    pub fn grant_lacking_token_url(&self, security: Option<&Security>) -> Option<Grant> {
        self.schemes().find_map(|scheme| scheme.grant_lacking_token_url(security))
    }

    pub fn has_asked_for_token(&self) -> bool {
        self.schemes().any(|scheme| scheme.has_asked_for_token())
    }
}
