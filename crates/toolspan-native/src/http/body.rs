//! Reads an answer's body. reqwest would decompress it only if the encoding's name is in lower case.

use std::io;

use async_compression::tokio::bufread::{GzipDecoder, ZlibDecoder};
use futures_util::TryStreamExt;
use reqwest::header::CONTENT_ENCODING;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt};
use tokio_util::io::StreamReader;

pub const ENCODINGS: &str = "gzip, deflate";

/// Reads one byte more than `limit`, so that the core can refuse the body.
pub async fn read(answer: reqwest::Response, limit: usize, body: &mut Vec<u8>) -> io::Result<()> {
    let encoding = answer.headers().get(CONTENT_ENCODING).map(|name| name.as_bytes().to_ascii_lowercase());
    let mut received = StreamReader::new(answer.bytes_stream().map_err(io::Error::other));
    // An answer to HEAD names the encoding that its body would have.
    if received.fill_buf().await?.is_empty() {
        return Ok(());
    }
    let decoded: Box<dyn AsyncRead + Send + Unpin> = match encoding.as_deref() {
        Some(b"gzip" | b"x-gzip") => {
            let mut gzip = GzipDecoder::new(received);
            gzip.multiple_members(true);
            Box::new(gzip)
        }
        Some(b"deflate") => Box::new(ZlibDecoder::new(received)),
        _ => Box::new(received),
    };
    decoded.take(limit as u64 + 1).read_to_end(body).await?;
    Ok(())
}
