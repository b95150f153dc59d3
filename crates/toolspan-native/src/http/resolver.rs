//! Keeps a request from reaching a private address through a name.

use std::error::Error;
use std::fmt;
use std::net::{IpAddr, SocketAddr};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use toolspan::is_private_address;

/// Gives only a name's public addresses. Those are the ones that are connected to, so no second look-up can differ.
pub struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let (private, public): (Vec<SocketAddr>, _) =
                found.partition(|found| is_private_address(found.ip()));
            if let (Some(address), []) = (private.first(), public.as_slice()) {
                return Err(PrivateAddress(address.ip()).into());
            }
            Ok(Box::new(public.into_iter()) as Addrs)
        })
    }
}

/// Its message is the address.
#[derive(Debug)]
pub struct PrivateAddress(IpAddr);

impl fmt::Display for PrivateAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Error for PrivateAddress {}
