//! What a URL says about whom it reaches, and how to show one without its secrets.

use std::borrow::Cow;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use percent_encoding::percent_decode_str;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::{Host, Position, Url};

pub(crate) const ALL_BUT_UNRESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(crate) fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Scheme, host and port are equal.
pub(crate) fn same_origin(a: &Url, b: &Url) -> bool {
    (a.scheme(), a.host_str(), a.port_or_known_default())
        == (b.scheme(), b.host_str(), b.port_or_known_default())
}

pub(crate) fn origin(url: &Url) -> String {
    url.origin().ascii_serialization()
}

/// A file's path, or a URL without the parts that may hold a secret.
pub(crate) fn display(url: &Url) -> String {
    match url.scheme() {
        "file" => percent_decode_str(url.path()).decode_utf8_lossy().into_owned(),
        scheme => format!("{scheme}://{}", &url[Position::BeforeHost..Position::AfterPath]),
    }
}

/// Whether the host is loopback, private or link-local, as far as its address or name can tell.
pub(crate) fn is_private(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => is_private_v4(address),
        Some(Host::Ipv6(address)) => is_private_v6(address),
        Some(Host::Domain(name)) => match name.trim_end_matches('.').rsplit_once('.') {
            Some((_, top)) => {
                matches!(top, "localhost" | "localdomain" | "local" | "internal" | "arpa" | "svc")
            }
            None => true,
        },
        None => true,
    }
}

/// Whether an address is loopback, private or link-local. A host asks this where a request is
/// [`public_only`](crate::Outgoing::public_only).
pub fn is_private_address(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_private_v4(address),
        IpAddr::V6(address) => is_private_v6(address),
    }
}

/// Where a document or an answer came from, seen from the network that we run in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Zone {
    /// The program, a file, or a private address.
    #[default]
    Inside,
    Outside,
    /// A name that looks public, whose address a proxy or the runtime hides.
    Unknown,
}

impl Zone {
    pub fn of(url: &Url, peer: Option<IpAddr>) -> Self {
        match peer {
            _ if is_private(url) => Self::Inside,
            Some(peer) if is_private_address(peer) => Self::Inside,
            Some(_) => Self::Outside,
            None => Self::Unknown,
        }
    }

    /// As a catalog keeps it. The default has none.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Inside => None,
            Self::Outside => Some("outside"),
            Self::Unknown => Some("unknown"),
        }
    }

    pub fn named(name: &str) -> Self {
        if Some(name) == Self::Unknown.name() { Self::Unknown } else { Self::Outside }
    }
}

fn is_private_v4(address: Ipv4Addr) -> bool {
    // "This network" and the shared address space of RFC 6598, where some clouds keep their metadata.
    let reserved = matches!(address.octets(), [0, ..] | [100, 64..128, ..]);
    reserved
        || address.is_loopback()
        || address.is_private()
        || address.is_link_local()
        || address.is_broadcast()
}

fn is_private_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // These carry an IPv4 address in their last 32 bits; `::` and `::1` fall in 0.0.0.0/8.
        [0, 0, 0, 0, 0, 0 | 0xffff, ..] | [0x64, 0xff9b, ..] => {
            is_private_v4(Ipv4Addr::from(address.to_bits() as u32))
        }
        _ => address.is_unique_local() || address.is_unicast_link_local(),
    }
}

/// Percent-encodes all but the unreserved characters.
pub(crate) fn encode(text: &str) -> Cow<'_, str> {
    utf8_percent_encode(text, ALL_BUT_UNRESERVED).into()
}
