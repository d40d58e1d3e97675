//! Puts an agent's questions in the inbox, and waits for the answers.

use coppice_api::calls::{Ask, AwaitAnswer};
use coppice_api::{Asked, Result};
use coppice_core::questions::Question;

use crate::App;

/// An interview's answers come when the task builds, so it returns at once.
pub async fn await_answers(app: &App, asked: &mut Asked) -> Result<()> {
    for question in asked.questions.iter_mut().filter(|_| !asked.is_interview) {
        while question.answer.is_none() {
            question.answer =
                app.client.call_again(AwaitAnswer { item: question.item, timeout_s: 3600 }).await?.answer;
        }
    }
    Ok(())
}

/// `None` in an interview.
pub async fn answers(app: &App, questions: Vec<Question>) -> Result<Option<Vec<String>>> {
    let mut asked = app.client.call_again(Ask { questions, ..Ask::default() }).await?;
    await_answers(app, &mut asked).await?;
    Ok(asked.questions.into_iter().map(|question| question.answer).collect())
}
