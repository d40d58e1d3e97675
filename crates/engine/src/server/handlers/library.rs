//! Lists what there is to compose with, and adds to it.

use std::path::Path;

use coppice_api::calls::{Definable, Define, GetCatalog, GetFileTrust, Share};
use coppice_api::{Catalog, ProjectSettings, Shared, TrustState};
use coppice_core::pipeline::Pipeline;
use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, Result, json, limits, names, text};

use crate::agents::EXPLORE;
use crate::compose::results;
use crate::project::library::{Author, Entry, Library, Shelf};
use crate::project::{self, Layers};
use crate::server::agent_list;
use crate::support::files;
use crate::tasks::caller::{Context, forbidden};
use crate::tasks::changes;
use crate::tasks::drafting::{Start, script};

/// Keeps a reply small enough for a model to read.
const MOST_LISTED: usize = 60;

async fn library(cx: &Context) -> Result<(Library, ProjectSettings)> {
    let project = cx.project().await?;
    let config = cx.fresh_config()?;
    let tip = Start::find(cx, &project, None).await?.tip;
    let settings = match &cx.caller {
        Some(caller) => caller.settings.0.clone(),
        None => {
            let layers = Layers::read(cx, &config, &project, &tip).await?;
            let own = layers.own.clone();
            layers.resolve(None).unwrap_or(own)
        }
    };
    Ok((Library::new(cx, &project, &tip), settings))
}

pub async fn catalog(cx: &Context, _: GetCatalog) -> Result<Catalog> {
    let (library, settings) = library(cx).await?;
    let config = cx.fresh_config()?;
    let usable = agent_list::list(cx).await?.into_iter().filter(|agent| agent.problem.is_none());
    let mut agents: Vec<_> = usable.map(|agent| agent.name).filter(|name| name != EXPLORE).collect();
    agents.push(EXPLORE.into());
    let checks =
        settings.check.map(|command| ("check".to_owned(), command)).into_iter().chain(settings.checks);
    let checks = checks.map(|(name, command)| (name, text::one_line(&command, 80))).collect();
    cx.blocking(move || {
        let summaries = |shelf, summarise: fn(&Entry) -> Result<String>| {
            let summary = |entry: Result<Entry>| {
                entry.and_then(|entry| summarise(&entry)).unwrap_or_else(|error| format!("Unusable: {error}"))
            };
            let all = library.all(shelf)?.into_iter().take(MOST_LISTED);
            Ok::<_, Error>(all.map(|(name, entry)| (name, text::one_line(&summary(entry), 120))).collect())
        };
        let first_line = |entry: &Entry| {
            Ok(entry.text()?.trim().lines().next().unwrap_or_default().trim_start_matches(['#', ' ']).into())
        };
        Ok(Catalog {
            types: summaries(Shelf::Types, first_line)?,
            pipelines: summaries(Shelf::Pipelines, |entry| Ok(parse(entry)?.description))?,
            pools: config.pool_sizes(),
            sandboxes: config
                .sandboxes
                .into_keys()
                .chain(library.all(Shelf::Sandboxes)?.into_keys())
                .collect(),
            agents,
            checks,
        })
    })
    .await?
}

fn parse(entry: &Entry) -> Result<Pipeline> {
    Ok(Pipeline::from_json(&entry.file, json::parse(&entry.file, &entry.bytes)?)?.0)
}

/// What an agent defines is kept with Coppice's data, since nothing enters the repository unreviewed.
pub async fn define(cx: &Context, Define { kind, name, text }: Define) -> Result<()> {
    limits::check_prompt("The definition", text.len())?;
    if !names::is_plain(&name) {
        return Err(Error::invalid("That cannot be a name", "Use letters, digits and hyphens."));
    }
    let entry = Entry { file: name.clone(), bytes: text.into_bytes(), author: Author::Agent };
    let shelf = match kind {
        Definable::Type => entry.text().map(|_| Shelf::Types)?,
        Definable::Pipeline => script::refuse_powers(&parse(&entry)?).map(|()| Shelf::Pipelines)?,
    };
    let library = library(cx).await?.0;
    cx.blocking(move || match library.find(shelf, &name)?.filter(|found| found.author != Author::Agent) {
        Some(found) => {
            Err(forbidden(format!("`{name}` is the user's own, in {}", found.file), "Choose another name."))
        }
        None => files::write(&library.place_for(shelf, &name), entry.bytes),
    })
    .await?
}

pub async fn share(cx: &Context, request: Share) -> Result<Shared> {
    let project = cx.project().await?;
    let (name, bytes) = match (request.text, request.path) {
        (Some(text), None) => ("note.md".into(), text.into_bytes()),
        (None, Some(path)) => {
            let bytes = match &cx.caller {
                Some(task) => changes::file(task, &path)?,
                None if cx.is_human() => files::read_bounded(&cx.folder()?.join(&path), &path)?,
                None => {
                    let missing = || {
                        Error::invalid(
                            format!("There is no file `{path}` in the repository"),
                            "Check the path.",
                        )
                    };
                    files::take(
                        files::open_within(&project.repo().root, Path::new(&path)).ok_or_else(missing)?,
                        &path,
                    )?
                }
            };
            (text::one_line(&Path::new(&path).file_name().unwrap_or_default().to_string_lossy(), 100), bytes)
        }
        _ => return Err(Error::invalid("It is not clear what to share", "Give either `text` or `path`.")),
    };
    Ok(Shared { id: results::share(cx, &project.id, &name, &bytes)?, bytes: bytes.len() })
}

pub async fn file_trust(cx: &Context, request: GetFileTrust) -> Result<Option<TrustState>> {
    let (library, settings) = library(cx).await?;
    let project = cx.project().await?;
    let path = project.repo().root.join(&request.file);
    let is_sandbox = path.parent().is_some_and(|folder| folder.ends_with("sandboxes"));
    let look = move || {
        // It may be on the target, and not in the checkout.
        let shelf = if is_sandbox { Shelf::Sandboxes } else { Shelf::Pipelines };
        let stem = path.file_stem().unwrap_or_default();
        let entry = library
            .open(&path)
            .or_else(|error| library.find(shelf, &stem.to_string_lossy())?.ok_or(error))?;
        let checks = settings.check_names();
        Ok::<_, Error>(if is_sandbox {
            Sandbox::from_file(&entry.file, &entry.bytes)?.powers()
        } else {
            parse(&entry)?.powers(&checks)
        })
    };
    project::trust_in(cx, &project, cx.blocking(look).await??).await
}
