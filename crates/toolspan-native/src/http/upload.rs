//! A request's body that holds files. The core reads, checks and encodes each chunk.

use futures_util::stream;
use reqwest::Body;
use toolspan::{Error, Upload};

use super::deadline::Deadline;
use crate::Host;

pub(super) fn body(upload: Upload, host: Host, deadline: Deadline) -> Body {
    Body::wrap_stream(stream::try_unfold(0, move |index| {
        let (machine, host, deadline) = (upload.chunk(index), host.clone(), deadline.clone());
        async move {
            let chunk = host.run(machine).await?;
            deadline.advance(chunk.as_ref().map_or(0, Vec::len));
            Ok::<_, Error>(chunk.map(|chunk| (chunk, index + 1)))
        }
    }))
}
