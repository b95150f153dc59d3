//! Reads an answer's body. reqwest would decompress only one coding, and only if its name is in lower case.

use std::future::ready;
use std::io;

use async_compression::tokio::bufread::{GzipDecoder, ZlibDecoder};
use futures_util::{StreamExt, TryStreamExt};
use reqwest::header::{CONTENT_ENCODING, CONTENT_LENGTH, HeaderMap, TRANSFER_ENCODING};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, BufReader};
use tokio_util::io::StreamReader;

use super::failure::is_abrupt_close;

/// `deflate` is not asked for, since servers disagree on whether it has a header.
pub const ENCODINGS: &str = "gzip";
const MOST_CODINGS: usize = 4;

pub type Reader = Box<dyn AsyncBufRead + Send + Unpin>;

pub async fn decompressed(answer: reqwest::Response) -> io::Result<Reader> {
    let codings = codings(answer.headers());
    if codings.len() > MOST_CODINGS {
        return Err(io::Error::other(format!("the answer has more than {MOST_CODINGS} content codings")));
    }
    let mut reader = received(answer);
    // An answer to HEAD names the encoding that its body would have.
    if reader.fill_buf().await?.is_empty() {
        return Ok(reader);
    }
    for coding in codings.iter().rev() {
        reader = decoded(reader, coding)?;
    }
    Ok(reader)
}

/// In the order in which the server applied them.
fn codings(headers: &HeaderMap) -> Vec<String> {
    let lists = headers.get_all(CONTENT_ENCODING).iter().filter_map(|list| list.to_str().ok());
    lists.flat_map(|list| list.split(',')).map(|name| name.trim().to_ascii_lowercase()).collect()
}

/// A body with no length ends when its connection does, and many servers do not close TLS first.
fn received(answer: reqwest::Response) -> Reader {
    let is_framed =
        [CONTENT_LENGTH, TRANSFER_ENCODING].iter().any(|name| answer.headers().contains_key(name));
    let chunks = answer
        .bytes_stream()
        .take_while(move |chunk| ready(is_framed || !chunk.as_ref().is_err_and(is_abrupt_close)));
    Box::new(StreamReader::new(chunks.map_err(io::Error::other)))
}

fn decoded(reader: Reader, coding: &str) -> io::Result<Reader> {
    match coding {
        "gzip" | "x-gzip" => {
            let mut gzip = GzipDecoder::new(reader);
            gzip.multiple_members(true);
            Ok(Box::new(BufReader::new(gzip)))
        }
        "deflate" => Ok(Box::new(BufReader::new(ZlibDecoder::new(reader)))),
        "br" | "zstd" | "compress" => {
            Err(io::Error::other(format!("the answer is compressed with {coding}, which is not supported")))
        }
        // Some servers name a charset here.
        _ => Ok(reader),
    }
}
