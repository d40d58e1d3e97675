use coppice_api::calls::{GetSettings, SetSetting};
use coppice_api::{Error, ErrorCode, Result};
use serde_json::{Value, json};

use crate::App;

/// Show the settings, or change one in config.toml
#[derive(clap::Args)]
#[command(after_help = "Examples:
  coppice config max_agents 8
  coppice config project.check 'npm test'
  coppice config agents.claude.args '[\"--permission-mode\", \"acceptEdits\"]'")]
#[command(group = clap::ArgGroup::new("change").requires("key"))]
pub struct Args {
    /// A dotted key. `project.` stands for this repository's table. Alone, it shows that setting
    key: Option<String>,
    /// A number, true or false, a JSON list, or else text
    #[arg(group = "change", allow_hyphen_values = true)]
    value: Option<String>,
    /// Remove the key
    #[arg(long, group = "change")]
    unset: bool,
    /// Print the JSON Schema of config.toml
    #[arg(long, conflicts_with = "key")]
    schema: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    if args.schema {
        return app.out.json(&coppice_engine::config_schema());
    }
    let Some(key) = args.key else {
        return app.out.json(&app.client.call_again(GetSettings::default()).await?);
    };
    if args.value.is_none() && !args.unset {
        let settings = json!(app.client.call_again(GetSettings::default()).await?);
        let missing = || {
            Error::new(
                ErrorCode::NotFound,
                format!("`{key}` is not set"),
                "`coppice config` shows all that is.",
            )
        };
        return app
            .out
            .json(key.split('.').try_fold(&settings, |table, name| table.get(name)).ok_or_else(missing)?);
    }
    // `true` is a fine shell command, and `1` a fine value for a variable.
    let is_text = ["check", "setup", "test", "build", "run", "instruction", "model"]
        .iter()
        .any(|name| key.ends_with(&format!(".{name}")))
        || key.contains(".env.")
        || key.contains(".checks.");
    let plain = |text: &str| {
        if key.ends_with(".writable") || key.ends_with(".test_paths") || key == "web_hosts" {
            json!([text])
        } else if let Some(words) = shlex::split(text).filter(|_| key == "editor") {
            json!(words)
        } else {
            json!(text)
        }
    };
    let typed =
        |text: String| serde_json::from_str(&text).ok().filter(|_| !is_text).unwrap_or_else(|| plain(&text));
    let request = SetSetting {
        key: key.split('.').map(str::to_owned).collect(),
        value: args.value.map_or(Value::Null, typed),
    };
    app.client.call(request.clone()).await?;
    app.out.print(&request, |_| "Saved.".into())
}
