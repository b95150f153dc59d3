//! A file that the program has read, as the value of an argument.

use super::file::{File, OCTET_STREAM};
use super::multipart;
use crate::decode_text;
use crate::model::{Body, Format};
use crate::openapi::Spec;
use crate::schema::Schema;
use crate::tool::{Target, Tool};

/// A file of the program's, to be given to a tool.
#[derive(Clone, Debug, Default)]
pub struct FileArgument {
    /// Its bytes.
    pub content: Vec<u8>,
    /// Without its folder.
    pub name: Option<String>,
    /// Such as `image/png`.
    pub media_type: Option<String>,
}

impl FileArgument {
    /// The text to give as `argument`. Where that is uploaded, the file keeps its name and type. Anywhere else, such
    /// as in a base64 string or a body of text, only its bytes go. None if the argument takes text, and the file is none.
    pub fn to_value(&self, tool: &Tool, argument: &str) -> Option<String> {
        if is_upload(tool, argument) {
            let media_type = self.media_type.as_deref().unwrap_or(OCTET_STREAM);
            Some(File::data_url(&self.content, self.name.as_deref(), media_type))
        } else if takes_only_text(tool, argument) {
            decode_text(&self.content).map(String::from)
        } else {
            Some(File::data_url(&self.content, None, OCTET_STREAM))
        }
    }
}

/// Whether a data URL would be sent as it is written.
fn takes_only_text(tool: &Tool, argument: &str) -> bool {
    let (schemas, signature) = (&tool.api.spec.schemas, tool.signature());
    let Some(slot) = signature.slots.iter().find(|slot| slot.name == argument) else { return false };
    let can_be_raw = match (slot.target, signature.inputs.body.as_ref().map(|body| &body.format)) {
        (Target::Parameter(_), _) | (_, None | Some(Format::Json)) => false,
        (_, Some(format)) => slot.key.is_none() || matches!(format, Format::Multipart(_)),
    };
    let schema = schemas.get(slot.schema);
    let inner = schema.any_of.iter().chain(&schema.items).map(|id| schemas.get(*id));
    !can_be_raw && !inner.chain([schema]).any(Schema::is_base64)
}

/// Whether a data URL of any type is sent as the file that it holds, and not as text.
fn is_upload(tool: &Tool, argument: &str) -> bool {
    let (spec, signature) = (&tool.api.spec, tool.signature());
    let slot = signature.slots.iter().find(|slot| slot.name == argument);
    let (Some(slot), Some(body)) = (slot, &signature.inputs.body) else { return false };
    match (slot.target, slot.key.as_deref()) {
        (Target::Parameter(_), _) => false,
        (_, None) => {
            matches!(body.format, Format::Binary)
                || (matches!(body.format, Format::Json) && body.is_untyped())
        }
        (_, Some(member)) => match body.upload.as_deref().filter(|_| signature.offers_upload) {
            // Only a file makes the call go as multipart.
            Some(upload) => spec.holds_file(spec.schemas.get(upload.schema).member_schema(member)),
            None => is_file_part(spec, body, member),
        },
    }
}

fn is_file_part(spec: &Spec, body: &Body, member: &str) -> bool {
    matches!(&body.format, Format::Multipart(encodings) if multipart::takes_file(spec, body.schema, encodings, &[member.to_owned()]))
}
