use std::path::PathBuf;

use coppice_api::calls::Ask;
use coppice_api::{Error, Result};
use coppice_core::questions::{Choice, Question, chosen};

use crate::{App, input};

/// Ask a question, wait for the answer, and print it. An agent runs this from inside its task
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  coppice ask 'Which format?' --option CSV --describe 'Opens in a spreadsheet' --option JSON --describe 'Keeps types' --recommend CSV
  echo '[{"question": "Which format?", "options": [{"label": "CSV", "recommended": true}, "JSON"]}]' | coppice ask --file -"#)]
pub struct Args {
    #[arg(allow_hyphen_values = true, required_unless_present = "file")]
    question: Option<String>,
    /// An answer to offer. May be repeated
    #[arg(long = "option", value_name = "TEXT", requires = "question")]
    options: Vec<String>,
    /// What an option means. Give one for each, in the same order
    #[arg(long = "describe", value_name = "TEXT", requires = "options")]
    descriptions: Vec<String>,
    /// The option that you would choose, by its text or its number
    #[arg(long = "recommend", value_name = "OPTION", requires = "options")]
    recommended: Vec<String>,
    /// Several options may be chosen
    #[arg(long, requires = "options")]
    multiple: bool,
    /// Ask the questions in this JSON list, or from standard input with -
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// File the question and return. The answer comes as a message. An interview never waits
    #[arg(long)]
    no_wait: bool,
    /// Ask the task's coordinator instead of the human
    #[arg(long)]
    parent: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let mut questions: Vec<_> =
        args.question.clone().map(|text| question(text, &args)).transpose()?.into_iter().collect();
    if let Some(file) = &args.file {
        let misfit = |cause| {
            Error::invalid(
                format!("{} is not a list of questions: {cause}", file.display()),
                "`coppice ask --help` has an example.",
            )
        };
        questions.extend(serde_json::from_value::<Vec<Question>>(input::json(file)?).map_err(misfit)?);
    }
    let mut asked = app.client.call_again(Ask { questions, parent: args.parent, ..Ask::default() }).await?;
    if !args.no_wait {
        crate::asking::await_answers(app, &mut asked).await?;
    }
    asked.answer = asked.questions.first().and_then(|question| question.answer.clone());
    for question in asked.questions.iter().filter(|_| !app.out.json) {
        match &question.answer {
            Some(answer) => app.out.verbatim(answer),
            None => eprintln!("Filed as item {}. You will be given the answer.", question.item),
        }
    }
    app.out.print(&asked, |_| String::new())
}

fn question(question: String, args: &Args) -> Result<Question> {
    if !args.descriptions.is_empty() && args.descriptions.len() != args.options.len() {
        return Err(Error::invalid(
            "It is not clear which option each description is for",
            "Give one --describe for each --option.",
        ));
    }
    let choice = |(index, label): (usize, &String)| Choice {
        label: label.clone(),
        description: args.descriptions.get(index).cloned().unwrap_or_default(),
        recommended: false,
    };
    let mut options: Vec<_> = args.options.iter().enumerate().map(choice).collect();
    for name in &args.recommended {
        let unknown = || {
            Error::invalid(
                format!("`{name}` is not one of the options"),
                "Recommend one by its text or its number.",
            )
        };
        options[chosen(&args.options, name).ok_or_else(unknown)?].recommended = true;
    }
    Ok(Question { question, options, multiple: args.multiple })
}
