//! The file that a download goes to, once it is too long to hold. The core's [`Spool`] has the rules.

use std::{io, mem};

use tokio::fs::{self, File};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use toolspan::{Failure, Outgoing, Response, Spool, Step};

use super::body::Reader;
use super::deadline::Deadline;
use super::failure::{Fault, within_the_body};
use crate::files::{cause, path_of};

pub(super) async fn receive(
    mut body: Reader,
    spool: &Spool,
    outgoing: &Outgoing,
    deadline: &Deadline,
    response: &mut Response,
) -> Result<(), Fault> {
    response.spooled = response.stated_length().filter(|length| *length > spool.limit);
    let mut file = None;
    while response.spooled.is_none_or(|size| size <= spool.limit) {
        let mut stride = (&mut body).take(outgoing.stride as u64);
        match stride.read_to_end(&mut response.body).await.map_err(within_the_body)? {
            0 => break,
            received => deadline.advance(received),
        }
        if file.is_none() && response.body.len() > outgoing.limit {
            file = Some(create(&spool.url).await.map_err(unwritten)?);
        }
        if let Some(file) = &mut file {
            let held = mem::take(&mut response.body);
            *response.spooled.get_or_insert(0) += held.len() as u64;
            file.write_all(&held).await.map_err(unwritten)?;
            file.flush().await.map_err(unwritten)?;
        }
    }
    Ok(())
}

async fn create(url: &str) -> io::Result<File> {
    let path = path_of(url)?;
    fs::create_dir_all(path.parent().unwrap_or(&path)).await?;
    File::create(path).await
}

fn unwritten(error: io::Error) -> Fault {
    (Failure::Refused, format!("the download could not be written ({})", cause(&error)))
}

/// Removes the spool's file of a machine that is dropped before its end.
#[derive(Default)]
pub struct Leftover(Option<String>);

impl Leftover {
    pub fn watch<T>(&mut self, step: &Step<T>) {
        match step {
            Step::Send(Outgoing { spool: Some(spool), .. }) => self.0 = Some(spool.url.clone()),
            Step::Done(_) => self.0 = None,
            _ => {}
        }
    }
}

impl Drop for Leftover {
    fn drop(&mut self) {
        if let Some(url) = &self.0 {
            path_of(url).and_then(std::fs::remove_file).ok();
        }
    }
}
