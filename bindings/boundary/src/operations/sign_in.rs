//! Signing a user in. `client` is the JSON of a [`Choice`].

use serde::Deserialize;
use toolspan::sign_in::OAuthClient;
use toolspan::{Auth, Result, Toolset};

use crate::operation::operations;
use crate::{Caller, Machine};

/// Which API, and which OAuth client if not its own.
#[derive(Deserialize)]
struct Choice {
    api: Option<String>,
    auth: Option<Auth>,
}

fn chosen(caller: Caller, toolset: &Toolset, client: &str) -> Result<OAuthClient> {
    let Choice { api, auth } = caller.read(client)?;
    toolset.oauth_client(api.as_deref(), auth.as_ref().filter(|auth| !auth.0.is_null()))
}

operations!(
    fn part_of_oauth_client(caller: Caller, toolset: &Toolset, client: &str) -> Result<usize> {
        Ok(chosen(caller, toolset, client)?.part())
    }

    fn begin_sign_in(
        caller: Caller,
        toolset: &Toolset,
        client: &str,
        redirect_uri: Option<&str>,
        log: bool,
    ) -> Result<Machine> {
        Ok(Machine::of_value(chosen(caller, toolset, client)?.begin(redirect_uri).with_log(log)))
    }

    /// It ends with the user's credential.
    fn finish_sign_in(
        caller: Caller,
        toolset: &Toolset,
        client: &str,
        pending: &str,
        callback_url: &str,
        log: bool,
    ) -> Result<Machine> {
        let finishing = chosen(caller, toolset, client)?.finish(pending, callback_url);
        Ok(Machine::of_value(finishing.map(|signed_in| signed_in.credential).with_log(log)))
    }

    fn begin_device_sign_in(caller: Caller, toolset: &Toolset, client: &str, log: bool) -> Result<Machine> {
        Ok(Machine::of_value(chosen(caller, toolset, client)?.begin_device().with_log(log)))
    }

    /// It ends with the user's credential.
    fn finish_device_sign_in(
        caller: Caller,
        toolset: &Toolset,
        client: &str,
        pending: &str,
        log: bool,
    ) -> Result<Machine> {
        let finishing = chosen(caller, toolset, client)?.finish_device(pending);
        Ok(Machine::of_value(finishing.map(|signed_in| signed_in.credential).with_log(log)))
    }
);
