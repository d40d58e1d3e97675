//! Files an agent's questions, and takes the human's answers to them.

use coppice_api::calls::{Answer, Ask};
use coppice_api::{Asked, Exchange};
use coppice_core::questions::{self, MOST_OPEN, Question, is_same};
use coppice_core::task::{Cause, Event};
use coppice_core::{Actor, Error, ErrorCode, EventKind, InboxKind, Result, State, text};
use sqlx::types::Json;

use super::caller::Context;
use super::decisions;
use super::items::gone;
use super::messages::{self, answer_question};
use crate::store::{InboxRow, QuestionDetails, TaskRow, Tx, now};

pub fn exchange(item: InboxRow) -> Exchange {
    Exchange { item: item.id, question: item.text, answer: item.answer }
}

pub async fn ask(cx: &Context, request: Ask) -> Result<Asked> {
    let first =
        request.question.map(|question| Question { question, options: request.options, multiple: false });
    let asked: Vec<_> = first.into_iter().chain(request.questions).collect();
    asked.iter().try_for_each(Question::check)?;

    let mut tx = cx.store.write().await?;
    let mut task = tx.task(&cx.own_task()?.id).await?;
    // An interview is for the human alone.
    let for_parent = request.parent && task.parent.is_some() && !task.is_interview();
    let mut items = Vec::new();
    for question in asked {
        items.push(exchange(file(&mut tx, &mut task, question, for_parent).await?));
    }
    let first = items
        .first()
        .ok_or_else(|| Error::invalid("There is no question", "Give `question` or `questions`."))?
        .clone();
    if for_parent && task.asking.is_some() {
        tx.call_attention(&task, "Its question is for its coordinator.").await?;
    }
    tx.commit().await?;
    Ok(Asked { item: first.item, answer: first.answer, questions: items, is_interview: task.is_interview() })
}

/// Asking again changes nothing, and a question that a decision settles never reaches the inbox.
async fn file(tx: &mut Tx, task: &mut TaskRow, question: Question, for_parent: bool) -> Result<InboxRow> {
    let earlier = tx.questions(&task.id).await?;
    let has_unheard_answers = tx
        .queued_messages(&task.id)
        .await?
        .iter()
        .any(|message| message.answers.is_some() && message.is_unsent());
    let is_repeat = |item: &&InboxRow| {
        item.text == question.question && (item.closed_at.is_none() || has_unheard_answers)
    };
    if let Some(item) = earlier.iter().rfind(is_repeat) {
        // Its caller is to wait for it, which also counts as having heard it.
        return Ok(InboxRow { answer: None, ..item.clone() });
    }
    if earlier.iter().filter(|item| item.closed_at.is_none()).count() >= MOST_OPEN {
        return Err(Error::new(
            ErrorCode::LimitExceeded,
            "A task may have 50 questions open at most",
            "Ask those that matter most.",
        ));
    }
    let decisions = tx.decisions(&task.project).await?;
    let decided = decisions
        .into_iter()
        .rfind(|row| row.question.as_ref().is_some_and(|known| is_same(known, &question.question)));
    let options = &question.options;
    let item = InboxRow {
        id: tx.next_item().await?,
        task: task.id.clone(),
        kind: InboxKind::Question,
        text: question.question.clone(),
        options: Json(options.iter().map(|option| option.label.clone()).collect()),
        details: Json(QuestionDetails {
            descriptions: options.iter().map(|option| option.description.clone()).collect(),
            recommended: options
                .iter()
                .filter(|option| option.recommended)
                .map(|option| option.label.clone())
                .collect(),
            multiple: question.multiple,
            permission: None,
        }),
        for_parent,
        created_at: now(),
        closed_at: decided.as_ref().map(|_| now()),
        answer: decided.map(|decision| decision.text),
    };
    if item.answer.is_none() {
        task.asking.get_or_insert(question.question.clone());
    }
    tx.apply(task, Event::Ask { question: question.question }, Actor::Agent).await?;
    if let Some(answer) = &item.answer {
        let cause = Cause::told(format!("By your earlier decision: {}", text::one_line(answer, 300)));
        tx.record(task, Actor::Coppice, EventKind::Answered, Some(cause)).await?;
    }
    item.put(tx).await.map(|()| item)
}

async fn open_question(tx: &mut Tx, id: i64) -> Result<Option<InboxRow>> {
    Ok(tx.item(id).await?.filter(|item| item.closed_at.is_none() && item.kind == InboxKind::Question))
}

/// Returns the items that the answer reached.
pub async fn answer(cx: &Context, request: Answer) -> Result<Vec<i64>> {
    let mut tx = cx.store.write().await?;
    let item = open_question(&mut tx, request.item).await?.ok_or_else(|| gone(request.item))?;
    let task = tx.task(&item.task).await?;
    let answer = questions::in_words(&item.options, item.details.multiple, &request.answer);
    answer_question(cx, &mut tx, item.clone(), &answer).await?;
    let mut answered = vec![item.id];

    if request.general {
        decisions::add(&mut tx, &task.project, Some(&item.text), &answer).await?;
        for same in tx.inbox(&task.project).await?.into_iter().filter(|other| is_same_question(other, &item))
        {
            answered.push(same.id);
            answer_question(cx, &mut tx, same, &answer).await?;
        }
    } else if let Some(batch) = task.batch.as_ref().filter(|_| request.whole_batch) {
        let is_unfinished =
            |other: &TaskRow| matches!(other.state(), State::Interviewing | State::Queued | State::Running);
        for other in tx
            .tasks_of_batch(batch)
            .await?
            .into_iter()
            .filter(|other| other.id != task.id && is_unfinished(other))
        {
            match tx.open_items(&other.id).await?.into_iter().find(|open| is_same_question(open, &item)) {
                Some(same) => {
                    answered.push(same.id);
                    answer_question(cx, &mut tx, same, &answer).await?;
                }
                None => pass_on(cx, &mut tx, other, &item, &answer).await?,
            }
        }
    }
    tx.commit().await.map(|()| answered)
}

fn is_same_question(item: &InboxRow, other: &InboxRow) -> bool {
    item.kind == InboxKind::Question && is_same(&item.text, &other.text)
}

async fn pass_on(cx: &Context, tx: &mut Tx, mut task: TaskRow, item: &InboxRow, answer: &str) -> Result<()> {
    let text = format!(
        "Another task in your batch asked: “{}”\nThe answer applies to you too: {answer}",
        text::one_line(&item.text, 2000)
    );
    if task.asking.is_none() {
        return messages::queue_message(cx, tx, &mut task, cx.sender(), &text).await.map(drop);
    }
    // Waking it with this would have it go on without the answer to its own question.
    let mut message = tx.post(&task, cx.sender(), &text).await?;
    message.answers = Some(item.id);
    message.put(tx).await
}

pub async fn accept_recommended(cx: &Context, items: Vec<i64>) -> Result<Vec<i64>> {
    let mut tx = cx.store.write().await?;
    let mut answered = Vec::new();
    for id in items {
        if let Some(item) =
            open_question(&mut tx, id).await?.filter(|item| !item.details.recommended.is_empty())
        {
            let answer = questions::several(item.details.recommended.iter().map(String::as_str));
            answer_question(cx, &mut tx, item, &answer).await?;
            answered.push(id);
        }
    }
    tx.commit().await.map(|()| answered)
}
