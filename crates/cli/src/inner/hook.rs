//! Is run by an agent CLI's hooks. It never fails, so it cannot disturb the agent, and prints nothing but the
//! answers to the agent's questions.

use coppice_api::Result;

use crate::App;

#[derive(clap::Args)]
pub struct Args {
    cli: String,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let (Ok(cli), Ok(payload)) = (super::cli(&args.cli), serde_json::from_reader(std::io::stdin().lock()))
    else {
        return Ok(());
    };
    let mut heard = cli.hook(&payload);
    let questions = std::mem::take(&mut heard.questions);
    super::tell(heard).await;
    // If they cannot be filed, the CLI shows its own dialog.
    if !questions.is_empty()
        && let Ok(answers) = crate::asking::answers(app, questions).await
    {
        println!("{}", cli.answers(&payload, answers.as_deref()));
    }
    Ok(())
}
