//! A plain GET, for a document that a host needs for itself.

use toolspan::{Outgoing, Request, Verification};
use url::Url;

use crate::Host;

impl Host {
    /// The status and the body of one GET, with no credential, redirect or retry. It fails with the reason after
    /// `timeout` seconds, or past `limit` bytes.
    pub async fn fetch(
        &self,
        url: &Url,
        verification: Verification,
        timeout: f64,
        limit: usize,
    ) -> Result<(u16, Vec<u8>), String> {
        let headers = vec![("accept".to_owned(), "application/json".to_owned())];
        let outgoing = Outgoing {
            request: Request {
                method: "GET".to_owned(),
                url: url.to_string(),
                headers,
                body: None,
                files: Vec::new(),
            },
            upload: None,
            masked: url.to_string(),
            timeout,
            stride: usize::MAX,
            limit,
            spool: None,
            is_api_origin: false,
            public_only: false,
            verification,
            client_cert: None,
            user_agent: concat!("toolspan/", env!("CARGO_PKG_VERSION")),
        };
        let response = self.shared.clients.send(outgoing, self).await.map_err(|error| error.to_string())?;
        match (response.failure, response.status) {
            (Some((_, reason)), _) => Err(reason),
            _ if response.body.len() > limit => Err(format!("it is longer than {limit} bytes")),
            (None, status) => Ok((status.unwrap_or_default(), response.body)),
        }
    }
}
