//! Unpacks gzip (RFC 1952). `flate2` would read the header too, but its checksum's tables are 16 KB of the wasm.

use std::borrow::Cow;

use crc::{CRC_32_ISO_HDLC, Crc};
use miniz_oxide::inflate::stream::{InflateState, MinReset, inflate};
use miniz_oxide::{DataFormat, MZFlush, MZStatus};
use url::Url;

use crate::document::spec_too_large;
use crate::{Error, ErrorKind, Result, address};

const MAGIC: [u8; 2] = [0x1f, 0x8b];
const HAS_HEADER_CRC: u8 = 1 << 1;
const HAS_EXTRA: u8 = 1 << 2;
const HAS_NAME: u8 = 1 << 3;
const HAS_COMMENT: u8 = 1 << 4;
const CHUNK_BYTES: usize = 1 << 16;

static CRC_32: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// What `bytes` unpack to, which may be `limit` bytes at most. If they are not gzip, they come back as they are.
pub(crate) fn unpacked<'a>(bytes: &'a [u8], limit: usize, url: Option<&Url>) -> Result<Cow<'a, [u8]>> {
    if !bytes.starts_with(&MAGIC) {
        return Ok(Cow::Borrowed(bytes));
    }
    let mut unpacker = Unpacker {
        state: InflateState::new_boxed(DataFormat::Raw),
        chunk: vec![0; CHUNK_BYTES],
        unpacked: Vec::new(),
        limit,
    };
    let mut rest = bytes;
    while rest.starts_with(&MAGIC) {
        rest = match unpacker.member(rest) {
            Some(rest) => rest,
            None if unpacker.unpacked.len() > limit => return Err(spec_too_large()),
            None => {
                let name = url.map_or("The document".to_owned(), address::display);
                return Err(Error::new(
                    ErrorKind::Syntax,
                    format!("{name} is gzip, but damaged or cut short"),
                ));
            }
        };
    }
    Ok(Cow::Owned(unpacker.unpacked))
}

struct Unpacker {
    state: Box<InflateState>,
    chunk: Vec<u8>,
    unpacked: Vec<u8>,
    limit: usize,
}

impl Unpacker {
    /// Unpacks one member, and gives what follows it. None if it is damaged, or goes past the limit.
    fn member<'a>(&mut self, member: &'a [u8]) -> Option<&'a [u8]> {
        let (mut rest, start) = (past_header(member)?, self.unpacked.len());
        self.state.reset_as(MinReset);
        loop {
            let step = inflate(&mut self.state, rest, &mut self.chunk, MZFlush::None);
            rest = &rest[step.bytes_consumed..];
            self.unpacked.extend_from_slice(&self.chunk[..step.bytes_written]);
            if self.unpacked.len() > self.limit {
                return None;
            } else if step.status.ok()? == MZStatus::StreamEnd {
                break;
            }
        }
        let (trailer, rest) = rest.split_at_checked(8)?;
        trailer.starts_with(&CRC_32.checksum(&self.unpacked[start..]).to_le_bytes()).then_some(rest)
    }
}

fn past_header(member: &[u8]) -> Option<&[u8]> {
    let (fixed, mut rest) = member.split_at_checked(10)?;
    let has = |flag: u8| fixed[3] & flag != 0;
    if has(HAS_EXTRA) {
        let (length, extra) = rest.split_first_chunk()?;
        rest = extra.get(usize::from(u16::from_le_bytes(*length))..)?;
    }
    for text in [HAS_NAME, HAS_COMMENT] {
        if has(text) {
            rest = &rest[memchr::memchr(0, rest)? + 1..];
        }
    }
    if has(HAS_HEADER_CRC) { rest.get(2..) } else { Some(rest) }
}
