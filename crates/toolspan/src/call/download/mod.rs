//! With the option `files`, an answer that a model cannot read whole is saved, and the model gets its reference.

mod label;
mod spooled;

use label::Label;

use super::result::stream_marks;
use super::{Call, CallResult, Data, Outcome};
use crate::excerpt::{legible, length};
use crate::folder::{self, PartialFile};
use crate::limits;
use crate::machine::{Response, Spool};
use crate::transport::{Arrival, status_line};

/// A mask would change the file, and without one a model could upload the credential elsewhere.
const HAS_SECRET: &str = "it has a credential in it";

/// Where a call's answer goes, should it be one to save.
pub(super) struct Download {
    /// The error says why nothing can be saved. That matters only once something is to be.
    partial: Result<PartialFile, String>,
    pub spool: Option<Spool>,
}

impl Call {
    pub(super) async fn plan_download(&self) -> Option<Download> {
        let folder = self.folder.as_ref().filter(|_| self.prepared.draft.method != "HEAD")?;
        let partial = PartialFile::new(&self.host, folder).await;
        let spool = partial.as_ref().ok().map(|partial| Spool {
            url: partial.url(),
            limit: limits::FILE_BYTES,
            stream_marks: stream_marks(&self.prepared.draft.url),
        });
        Some(Download { partial, spool })
    }

    pub(super) async fn conclude_download(
        &mut self,
        arrival: &mut Arrival,
        download: &Download,
    ) -> CallResult {
        let result = match (&download.partial, &arrival.response) {
            (_, Response { failure: Some(_), .. }) => self.conclude(arrival).await,
            (Ok(partial), &Response { spooled: Some(size), .. }) => {
                self.conclude_spooled(arrival, partial, size).await
            }
            (partial, _) => self.conclude_held(arrival, partial.as_ref()).await,
        };
        if let Ok(partial) = &download.partial {
            partial.remove(&self.host).await;
        }
        result
    }

    /// For a body that is all in memory. The program gets its data whether or not it is saved.
    async fn conclude_held(
        &mut self,
        arrival: &mut Arrival,
        partial: Result<&PartialFile, &String>,
    ) -> CallResult {
        let result = self.conclude(arrival).await;
        let response = &arrival.response;
        let is_readable =
            !matches!(result.data, Data::Bytes(_)) || legible(&response.body, response).is_some();
        if !self.is_worth_saving(&result, response) || (is_readable && self.asks_of_answer()) {
            return result;
        }
        let label = self.label(arrival, response.body.len() as u64);
        let saved = async {
            check_length(response, label.size)?;
            if self.has_secret(&response.body, is_readable) {
                return Err(HAS_SECRET.to_owned());
            }
            partial?.save(&self.host, &response.body, &label.name).await
        };
        match saved.await {
            Ok(name) if is_readable => announced(result, &name, &label),
            Ok(name) => {
                // The first line only says what the announcement does.
                let text = result.text.split_once('\n').map_or("", |(_, rest)| rest).to_owned();
                announced(CallResult { text, ..result }, &name, &label)
            }
            Err(why) if is_readable => {
                result.under_notice(format!("It was not saved as a file, since {why}."))
            }
            Err(why) => self.unsaved(result, &why),
        }
    }

    fn is_worth_saving(&self, result: &CallResult, response: &Response) -> bool {
        let is_long = |text: &str| length(text) > self.tool.api.max_result_chars();
        match &result.data {
            _ if result.outcome != Outcome::Ok => false,
            Data::None => false,
            Data::Bytes(_) => true,
            Data::Text(text) => is_long(text) || text.contains('\0'),
            // The file would have what `fields` leaves out.
            Data::Json(json) => self.is_download(response) && !self.has_fields() && is_long(json),
        }
    }

    /// Each query would otherwise leave another copy. A write has no second try, so its answer is kept.
    fn asks_of_answer(&self) -> bool {
        let reading = &self.prepared.reading;
        (reading.query.is_some() || reading.bookmark.place.is_some()) && !self.tool.effect().writes
    }

    fn has_fields(&self) -> bool {
        self.tool.options().is_some_and(|own| own.fields.is_some())
    }

    fn has_secret(&self, content: &[u8], is_text: bool) -> bool {
        let secrets = &self.prepared.secrets;
        if is_text { secrets.occur_in(content) } else { secrets.occur_distinctly_in(content) }
    }

    fn unsaved(&self, result: CallResult, why: &str) -> CallResult {
        let warning = if self.tool.effect().writes { "The request ran, so do not repeat it. " } else { "" };
        let status = status_line(result.status.unwrap_or_default());
        let text = format!("{warning}{status}, but the download was not saved, since {why}.");
        CallResult { outcome: Outcome::TransportError, text, notices: Vec::new(), ..result }
    }
}

/// A program's own client need not notice that a body has ended early.
fn check_length(response: &Response, size: u64) -> Result<(), String> {
    match response.stated_length() {
        Some(stated) if stated > size && response.header("content-encoding").is_none() => {
            Err(format!("only {size} of its {stated} bytes came"))
        }
        _ => Ok(()),
    }
}

fn announced(result: CallResult, name: &str, Label { media_type, size, .. }: &Label) -> CallResult {
    let reference = folder::reference_to(name);
    let result = result.under_notice(format!("Saved as {reference} ({media_type}, {size} bytes)."));
    CallResult { file: Some(reference), ..result }
}

impl CallResult {
    /// It goes first, where no cut can take it.
    fn under_notice(mut self, notice: String) -> Self {
        self.text = if self.text.is_empty() { notice.clone() } else { format!("[{notice}]\n{}", self.text) };
        self.notices.insert(0, format!("[{notice}]"));
        self
    }
}
