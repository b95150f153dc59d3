//! Calling a tool, and driving any machine. A call's `given` arguments are JSON text.

use toolspan::{Resolved, Result, Toolset, Trail, Upload};

use crate::operation::operations;
use crate::reply::read_reply;
use crate::{Caller, Machine, StepRecord, to_json};

operations!(
    /// `reply` is the JSON of the answer to the last step, and `content` is its bytes.
    fn resume(
        caller: Caller,
        machine: &Machine,
        reply: &str,
        content: Option<Vec<u8>>,
        now: f64,
    ) -> Result<StepRecord> {
        machine.resume(caller, read_reply(reply, content.unwrap_or_default())?, now)
    }

    /// Tells it that nobody waits for its result.
    fn cancel(_: Caller, machine: &Machine) {
        machine.cancel();
    }

    /// Ends it now, though its handle may live on. It may hold the right to fetch a token.
    fn close(_: Caller, machine: &Machine) {
        machine.close();
    }

    /// A `bare` call has no pins, approval or paging.
    fn call(
        caller: Caller,
        toolset: &Toolset,
        name: &str,
        given: &str,
        options: &str,
        bare: bool,
        log: bool,
        trail: Option<&Trail>,
    ) -> Result<Machine> {
        let start = if bare { Toolset::execute } else { Toolset::call };
        Ok(Machine::of_followed_call(
            start(toolset, name, given, &caller.read(options)?).with_log(log),
            trail,
        ))
    }

    fn rehearse(
        caller: Caller,
        toolset: &Toolset,
        name: &str,
        given: &str,
        options: &str,
    ) -> Result<Machine> {
        Ok(Machine::of_call(toolset.rehearse(name, given, &caller.read(options)?)))
    }

    /// It ends with a chunk of a request's body, or with nothing past the last.
    fn upload_chunk(_: Caller, upload: &Upload, index: usize) -> Machine {
        Machine::of_bytes(upload.chunk(index))
    }

    /// It ends with the `secrets` that `request` takes. There is none for a request that needs none.
    fn find_secrets(_: Caller, toolset: &Toolset, name: &str, given: &str) -> Option<Machine> {
        let references = toolset.references(name, given);
        if references.is_empty() {
            return None;
        }
        Some(Machine::of_value(Resolved::find(references).map(|secrets| to_json(&secrets))))
    }

    /// A request and its masked twin, in the form of a last step.
    fn request(
        caller: Caller,
        toolset: &Toolset,
        name: &str,
        given: &str,
        options: &str,
        secrets: Option<&str>,
    ) -> Result<StepRecord> {
        let secrets = secrets.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        let built = toolset.request_with(name, given, &caller.read(options)?, &secrets)?;
        Ok(StepRecord { body: built.request.body.clone(), ..StepRecord::of_value(&built) })
    }

    fn part_of_call(_: Caller, toolset: &Toolset, name: &str, given: &str) -> Option<usize> {
        toolset.part_of_call(name, given)
    }

    /// The line that a log has for one call.
    fn call_line(_: Caller, name: &str, outcome: &str, status: Option<usize>, seconds: f64) -> String {
        toolspan::call_line(name, outcome, status.and_then(|status| status.try_into().ok()), seconds)
    }

    /// What is no address at all, such as one with its interface after `%`, is not public either.
    fn is_private_address(_: Caller, address: &str) -> bool {
        address.parse().map_or(true, toolspan::is_private_address)
    }

    /// It fails unless the texts of a client certificate's files hold what they must.
    fn check_client_cert(caller: Caller, files: &str, certificate: &str, key: &str) -> Result<()> {
        caller.read::<toolspan::CertificateFiles>(files)?.check(certificate, key)
    }
);
