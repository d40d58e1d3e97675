use coppice_api::Result;
use coppice_api::calls::{Read, Readable};

use crate::App;

/// Print a task's terminal, and its summary if it has one
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what"))]
pub struct Args {
    /// A task, a share, or a batch for its results in order
    id: String,
    /// Only its terminal, with the scrollback
    #[arg(long, group = "what")]
    screen: bool,
    /// Only its summary, or its last reply
    #[arg(long, group = "what")]
    result: bool,
    /// The conversation
    #[arg(long, group = "what")]
    transcript: bool,
    /// Its prompt
    #[arg(long, group = "what")]
    prompt: bool,
    /// The output of the checks on its latest submission
    #[arg(long, group = "what")]
    check: bool,
    /// Whether its tests prove its change, with the output of each run
    #[arg(long, group = "what")]
    evidence: bool,
    /// A file in its worktree
    #[arg(long, group = "what", value_name = "PATH")]
    file: Option<String>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let asked = [
        (args.screen, Readable::Screen),
        (args.result, Readable::Result),
        (args.transcript, Readable::Transcript),
        (args.prompt, Readable::Prompt),
        (args.check, Readable::Check),
        (args.evidence, Readable::Evidence),
        (args.file.is_some(), Readable::File),
    ];
    let what =
        asked.into_iter().find_map(|(is_asked, what)| is_asked.then_some(what)).unwrap_or(Readable::Output);
    let text = whole(app, Read { task: args.id, what, path: args.file, ..Default::default() }).await?;
    if !app.out.json {
        app.out.verbatim(&text);
    }
    app.out.print(&serde_json::json!({ "text": text }), |_| String::new())
}

pub async fn whole(app: &App, mut request: Read) -> Result<String> {
    let mut text = String::new();
    loop {
        let page = app.client.call_again(request.clone()).await?;
        text += &page.text;
        request.offset = page.next;
        if page.next.is_none() {
            return Ok(text);
        }
    }
}
