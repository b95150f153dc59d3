//! `toolspan provider`.

use clap::{Args, Subcommand, ValueHint};
use toolspan::catalog::{Change, CredentialChoice, ProviderInfo};

use super::file::CatalogFlag;
use super::flags::{ProviderFlags, ResetFlag};
use crate::error::{Exit, Result};
use crate::output;
use crate::session::Session;

/// Edit a catalog's APIs
#[derive(Args)]
pub struct Provider {
    #[command(flatten)]
    catalog: CatalogFlag,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List the providers
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Add a provider, with all the tools of SPEC that pass the filters
    Add {
        /// What to call it
        name: String,
        /// A spec's path or URL. With none, it starts with no tools
        #[arg(value_hint = ValueHint::FilePath)]
        spec: Option<String>,
        #[command(flatten)]
        settings: ProviderFlags,
    },
    /// Change a provider's settings. Overlays, filters and names apply from the next import
    Edit {
        /// The provider
        name: String,
        #[command(flatten)]
        resets: ResetFlag,
        #[command(flatten)]
        settings: ProviderFlags,
    },
    /// Remove a provider with its tools
    Remove {
        /// The provider
        name: String,
    },
}

impl Provider {
    pub async fn run(self, session: &Session) -> Result<Exit> {
        let Self { catalog, action } = self;
        match action {
            Action::List { json: true } => output::print_json(&catalog.read(session)?.providers())?,
            Action::List { json: false } => {
                let providers = catalog.read(session)?.providers();
                let overlays: Vec<String> = providers.iter().filter_map(overlays).collect();
                output::print_table(
                    ["Provider", "Tools", "Credential", "URL"],
                    providers.into_iter().map(row),
                )?;
                overlays.iter().try_for_each(output::print)?;
            }
            Action::Add { name, spec, settings } => {
                let change = Change::AddProvider {
                    name: name.clone(),
                    settings: settings.given(&session.host)?.0.into(),
                    spec: spec.as_deref().map(toolspan_native::source),
                    review: None,
                    tools: Vec::new(),
                };
                // Fetching the spec may take an OAuth token.
                let saved = session.interruptible(catalog.create_or_edit(session, change)).await??;
                let added = saved.providers().into_iter().find(|provider| provider.name == name);
                match added.map_or(0, |provider| provider.tools) {
                    1 => output::say(format_args!("Added {name} with 1 tool")),
                    count => output::say(format_args!("Added {name} with {count} tools")),
                }
            }
            Action::Edit { name, resets, settings } => {
                let changes = settings.given_over(&session.host, resets.given())?.0.into();
                catalog.edit(session, Change::EditProvider { name, changes }).await?;
            }
            Action::Remove { name } => catalog.edit(session, Change::RemoveProvider { name }).await?,
        }
        Ok(Exit::Success)
    }
}

/// None for a provider that has none.
fn overlays(provider: &ProviderInfo) -> Option<String> {
    let overlays = provider.settings.overlays.iter();
    let shown: Vec<&str> =
        overlays.map(|overlay| overlay.address().unwrap_or("one in the catalog")).collect();
    (!shown.is_empty()).then(|| format!("Overlays of {}: {}", provider.name, shown.join(", ")))
}

fn row(provider: ProviderInfo) -> [String; 4] {
    let credential = match provider.settings.credential {
        Some(CredentialChoice::Named(name)) => name,
        _ => String::new(),
    };
    let url = provider.settings.base_url.or(provider.servers.into_iter().next());
    [provider.name, provider.tools.to_string(), credential, url.unwrap_or_default()]
}
