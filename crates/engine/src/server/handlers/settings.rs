//! Shows and edits settings, and records the human's trust.

use coppice_api::calls::{GetSettings, Inspect, SetSetting, Trust};
use coppice_api::{Inspection, Settings};
use coppice_core::{Error, ErrorCode, Result, limits, text};
use serde_json::Value;
use tokio::sync::Mutex;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::agents::Agent;
use crate::config::{self, Config};
use crate::project::Layers;
use crate::store::TrustRow;
use crate::tasks::caller::Context;
use crate::tasks::drafting::Start;
use crate::tasks::inspection;

pub async fn settings(cx: &Context, request: GetSettings) -> Result<Settings> {
    let config = cx.fresh_config()?;
    let project = cx.project().await?;
    let Layers { own, repository, trust } =
        Layers::read(cx, &config, &project, &Start::find(cx, &project, request.target).await?.tip).await?;
    Ok(Settings {
        config_file: cx.home.config_file().display().to_string(),
        max_agents: config.max_agents.get(),
        max_waiting: config.max_waiting,
        max_unreviewed: config.max_unreviewed.map(|limit| limit.get()),
        default_agent: config.default_agent.clone(),
        park_after_s: config.park_after_s,
        start_gap_ms: config.start_gap_ms,
        rate_limit_wait_s: config.rate_limit_wait_s,
        max_checks: config.max_checks.get(),
        check_retries: config.check_retries,
        check_timeout_s: config.check_timeout_s.get(),
        max_trash_gb: config.max_trash_gb,
        pools: config.pool_sizes(),
        editor: config.editor,
        notify: config.notify.map(|command| command.0).unwrap_or_default(),
        web_hosts: config.web_hosts,
        agents: config.agents,
        sandboxes: config.sandboxes,
        hosts: config.hosts,
        project: own,
        repository,
        trust,
    })
}

pub async fn inspect(cx: &Context, request: Inspect) -> Result<Inspection> {
    inspection::inspect(cx, request).await
}

pub async fn trust(cx: &Context, Trust { fingerprint, trusted }: Trust) -> Result<()> {
    let project = cx.project().await?;
    let mut tx = cx.store.write().await?;
    project.put(&mut tx).await?;
    TrustRow { project: project.id.clone(), fingerprint, trusted }.put(&mut tx).await?;
    tx.commit().await?;
    cx.store.announce(Default::default());
    Ok(())
}

pub async fn set_setting(cx: &Context, SetSetting { mut key, value }: SetSetting) -> Result<()> {
    static EDITING: Mutex<()> = Mutex::const_new(());
    let shown = key.join(".");
    if key.first().is_some_and(|first| first == "project") {
        key.splice(..1, ["projects".to_owned(), cx.project().await?.path]);
    }
    let _editing = EDITING.lock().await;
    cx.fresh_config()?;
    // The file may be a link into the user's dotfiles.
    let path = cx.home.config_file().canonicalize().unwrap_or(cx.home.config_file());
    let before = std::fs::read(&path).ok().and_then(|bytes| text::decode(&bytes).ok()).unwrap_or_default();
    let refuse = |why: &str| {
        Error::new(
            ErrorCode::InvalidConfig,
            format!("`{shown}` cannot be set to that: {why}"),
            "docs/configuration.md lists the keys, and `--unset` removes one. Nothing was changed.",
        )
    };
    let mut document: DocumentMut =
        before.parse().map_err(|cause: toml_edit::TomlError| refuse(cause.message()))?;
    set(document.as_table_mut(), &key, &value)
        .ok_or_else(|| refuse("it is not a key that takes such a value"))?;
    let after = document.to_string();
    let changed = config::parse::<Config>("config.toml", after.as_bytes())
        .map_err(|error| refuse(error.message.split_once("`): ").map_or(&error.message, |(_, why)| why)))?;
    let names_agent = ["default_agent", "project.agent", "project.second_opinion"].contains(&shown.as_str());
    if let Some(name) =
        value.as_str().filter(|name| names_agent && (!name.is_empty() || shown == "default_agent"))
    {
        Agent::named(name, &changed, &cx.program)?;
    }
    if shown == "project.max_parallel" && value == 0 {
        limits::check_max_parallel(Some(0))?;
    }

    let replace = || {
        let mut fresh = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        std::io::Write::write_all(&mut fresh, after.as_bytes())?;
        fresh.as_file().sync_all()?;
        std::io::Result::Ok(fresh.persist(&path)?)
    };
    replace().map_err(|cause| Error::storage(format_args!("write {}", path.display()), cause))?;
    cx.store.announce(Default::default());
    Ok(())
}

fn set(table: &mut dyn TableLike, key: &[String], value: &Value) -> Option<()> {
    let (name, rest) = key.split_first()?;
    match (rest, value) {
        ([], Value::Null) => {
            table.remove(name);
        }
        ([], Value::Object(entries)) => {
            table.insert(name, Item::Table(Table::new()));
            entries
                .iter()
                .try_for_each(|(inner, value)| set(table, &[name.clone(), inner.clone()], value))?;
        }
        ([], value) => {
            let item = table.entry(name).or_insert(Item::None);
            let mut value = scalar(value)?;
            *value.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
            *item = Item::Value(value);
        }
        _ => {
            let mut inner = Table::new();
            inner.set_implicit(true);
            set(table.entry(name).or_insert(Item::Table(inner)).as_table_like_mut()?, rest, value)?;
        }
    }
    Some(())
}

fn scalar(value: &Value) -> Option<toml_edit::Value> {
    Some(match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().map(Into::into).or(number.as_f64().map(Into::into))?,
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(scalar).collect::<Option<toml_edit::Array>>()?.into(),
        Value::Object(entries) => {
            let entry = |(name, value): (&String, &Value)| Some((name.clone(), scalar(value)?));
            entries.iter().map(entry).collect::<Option<toml_edit::InlineTable>>()?.into()
        }
        Value::Null => return None,
    })
}
