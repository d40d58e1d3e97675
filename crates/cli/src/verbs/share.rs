use std::path::PathBuf;

use coppice_api::Result;
use coppice_api::calls::Share;

use crate::{App, input};

/// Store a file or some text for tasks to read. It prints an id, which --input takes
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub struct Args {
    #[arg(group = "what")]
    file: Option<PathBuf>,
    #[arg(long, group = "what", allow_hyphen_values = true)]
    text: Option<String>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let request = Share { text: args.text, path: args.file.as_deref().map(|file| input::located(app, file)) };
    app.out.print(&app.client.call_again(request).await?, |shared| shared.id.clone())
}
