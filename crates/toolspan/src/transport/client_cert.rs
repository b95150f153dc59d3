//! A server that wants a client certificate, or another one.

use super::Transport;
use crate::machine::{Failure, Response};
use crate::spelling::fold;

/// The TLS alerts about a client's certificate, as OpenSSL's and rustls's words for them fold.
const ALERTS: [&str; 7] = [
    "certificaterequired",
    "badcertificate",
    "unsupportedcertificate",
    "certificaterevoked",
    "certificateexpired",
    "certificateunknown",
    "unknownca",
];

/// In TLS 1.3 the alert arrives after the request has left, so it looks like a broken connection. But the server
/// has read nothing, and would refuse again.
pub(super) fn explain_refusal(response: &mut Response, was_offered: bool, transport: &Transport) {
    let (None, Some((failure, detail))) = (response.status, &mut response.failure) else { return };
    let words = fold(detail);
    if !words.contains("alert") || !ALERTS.iter().any(|alert| words.contains(alert)) {
        // Node does not always pass such an alert on.
        if was_offered && *failure == Failure::Broken {
            detail.push_str("; the server may have refused the client certificate");
        }
        return;
    }
    let option = transport.language.option("client_cert");
    *failure = Failure::Refused;
    *detail = if was_offered {
        format!("the server refused the client certificate ({})", detail.trim())
    } else if transport.client_cert.is_some() {
        format!(
            "the server wants a client certificate, and `{option}` is only for the API and its token endpoint"
        )
    } else {
        format!("the server wants a client certificate; give one in `{option}`")
    };
}
