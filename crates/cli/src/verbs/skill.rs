use coppice_api::Result;

use crate::App;

/// Print the skill that teaches an agent to use Coppice. With it, any MCP client can divide work among tasks
#[derive(clap::Args)]
#[command(after_help = "Example:
  mkdir -p ~/.claude/skills/coppice-dispatch && coppice skill > ~/.claude/skills/coppice-dispatch/SKILL.md")]
pub struct Args {}

pub async fn run(app: &App, _: Args) -> Result<()> {
    app.out.print(&serde_json::json!({ "text": coppice_api::SKILL }), |_| coppice_api::SKILL.into())
}
