//! Sending a request whose body holds files.

use std::sync::Arc;

use super::headers;
use crate::machine::{Failure, FileBody, Host, Outgoing, Response, Upload};

/// `outgoing` has the body as it is shown, and `body` takes its place.
pub(super) async fn send(host: &Host, mut outgoing: Outgoing, body: &Arc<FileBody>) -> Response {
    let short = match body.check(host).await {
        Ok(()) => body.read_if_short(host).await,
        Err(fault) => Err(fault),
    };
    let request = &mut outgoing.request;
    headers::set(&mut request.headers, "content-type", body.media_type.clone());
    request.body = match short {
        Ok(short) => short.map(Arc::from),
        Err(fault) => return Response::failed(Failure::Refused, format!("{fault}, so it was not sent")),
    };
    if request.body.is_some() {
        return host.send(outgoing).await;
    }
    headers::set(&mut request.headers, "content-length", body.length.to_string());
    let upload = Upload::new(body.clone());
    outgoing.upload = Some(upload.clone());
    let mut response = host.send(outgoing).await;
    let progress = upload.progress();
    if let Some(fault) = progress.fault {
        let reason = format!("{fault}, so the request was broken off before its end");
        return Response::failed(Failure::Refused, reason);
    }
    // A server that refuses a file often hangs up on it, and its answer is then lost.
    if let (Some((Failure::Broken, detail)), None) = (&mut response.failure, response.status)
        && !progress.has_taken_all
    {
        let cause = detail.trim_end_matches('.');
        *detail = format!(
            "it ended before the whole file had been sent ({cause}). The server may refuse the file, or its size"
        );
    }
    // Each of these says that the work is done, which it cannot be.
    if matches!(response.status, Some(200..=303)) && !progress.has_taken_all {
        let reason = "the server answered before the whole file had been sent".to_owned();
        response.failure = Some((Failure::Refused, reason));
        response.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("location"));
    }
    response
}
