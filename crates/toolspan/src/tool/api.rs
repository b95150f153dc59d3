//! One spec with its options: what all of its tools share.

use std::sync::Arc;

use url::Url;

use super::pins::Pin;
use crate::call::TokenCache;
use crate::document::Documents;
use crate::openapi::Spec;
use crate::options::Options;
use crate::request::{Credentials, Origins, Stored, Templates, check_configured_headers};
use crate::{Error, Result, Toolset};

const DEFAULT_TIMEOUT: f64 = 30.0;
const DEFAULT_RETRIES: u32 = 2;
const DEFAULT_RESULT_CHARS: usize = 20_000;
/// Less leaves no room to say what was left out.
const FEWEST_RESULT_CHARS: usize = 100;
/// Timers overflow past this, which is over three weeks.
const LONGEST_TIMEOUT: f64 = 2_000_000.0;

/// Options that have been checked as far as they can be without the spec.
pub(crate) struct Settings {
    pub options: Options,
    pub origins: Origins,
    pub credentials: Arc<Credentials>,
    pub pins: Vec<Pin>,
}

impl Settings {
    pub fn new(options: Options) -> Result<Self> {
        let language = options.language;
        if options.timeout.is_some_and(|seconds| !(seconds > 0.0 && seconds <= LONGEST_TIMEOUT)) {
            return Err(Error::option(format!(
                "The option `timeout` must be above 0 and at most {LONGEST_TIMEOUT} seconds"
            )));
        }
        if options.max_result_chars.is_some_and(|chars| chars < FEWEST_RESULT_CHARS) {
            let option = language.spell("max_result_chars");
            return Err(Error::option(format!(
                "The option `{option}` must be at least {FEWEST_RESULT_CHARS}"
            )));
        }
        check_configured_headers(&options.headers)?;
        let (origins, login) = Origins::new(&options)?;
        let credentials = Credentials::of_api(&options, login.as_ref())?;
        let pins = Pin::list(&options.pins, &options.from_context, false, language)?;
        Ok(Self { options, origins, credentials: Arc::new(credentials), pins })
    }

    pub fn timeout(&self) -> f64 {
        self.options.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    pub fn retries(&self) -> u32 {
        self.options.retries.unwrap_or(DEFAULT_RETRIES)
    }

    pub fn max_result_chars(&self) -> usize {
        self.options.max_result_chars.unwrap_or(DEFAULT_RESULT_CHARS)
    }
}

pub(crate) struct Api {
    pub spec: Spec,
    pub settings: Settings,
    pub tokens: Arc<TokenCache>,
    /// Set for the three on-demand tools.
    pub stands_for: Option<Toolset>,
    /// Set where it is from a catalog.
    pub stored: Option<Stored>,
    /// Set where it is a hand-written tool's.
    pub templates: Option<Templates>,
    /// Stands for what a catalog has made it from.
    pub stamp: u64,
    /// What the API is for, said before each tool's description.
    pub lead: Option<String>,
}

impl Api {
    pub fn new(documents: Documents, settings: Settings) -> Result<Self> {
        let spec = Spec::new(documents)?;
        settings.credentials.check_scheme_names(&spec.schemes)?;
        let (tokens, stands_for, stored, templates, stamp, lead) = Default::default();
        Ok(Self { spec, settings, tokens, stands_for, stored, templates, stamp, lead })
    }

    /// Only the parts of one catalog share their tokens.
    pub fn is_same_provider(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tokens, &other.tokens) && self.options.label == other.options.label
    }

    /// Where the spec came from.
    pub fn url(&self) -> Option<&Url> {
        self.spec.documents().url()
    }
}

impl std::ops::Deref for Api {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.settings
    }
}
