//! What the human has settled for a whole project.

use coppice_api::Decision;
use coppice_core::{Error, ErrorCode, ProjectId, Result, limits};

use crate::store::{Db, DecisionRow, Tx, now};

pub async fn list(db: &mut Db, project: &ProjectId) -> Result<Vec<Decision>> {
    let view =
        |DecisionRow { id, question, text, created_at, .. }| Decision { id, question, text, created_at };
    Ok(db.decisions(project).await?.into_iter().map(view).collect())
}

pub async fn add(tx: &mut Tx, project: &ProjectId, question: Option<&str>, text: &str) -> Result<()> {
    let id = tx.next_decision().await?;
    save(
        tx,
        DecisionRow {
            id,
            project: project.clone(),
            question: question.map(str::to_owned),
            text: text.into(),
            created_at: now(),
        },
    )
    .await
}

/// With no `text`, drops it.
pub async fn change(tx: &mut Tx, project: &ProjectId, id: i64, text: Option<String>) -> Result<()> {
    let missing = || {
        Error::new(
            ErrorCode::NotFound,
            format!("This project has no decision {id}"),
            "`coppice decisions` lists them.",
        )
    };
    let known = tx.decisions(project).await?.into_iter().find(|row| row.id == id).ok_or_else(missing)?;
    tx.touch_project(project);
    match text {
        Some(text) => save(tx, DecisionRow { text, ..known }).await,
        None => tx.drop_decision(id).await.map(drop),
    }
}

async fn save(tx: &mut Tx, decision: DecisionRow) -> Result<()> {
    if decision.text.trim().is_empty() {
        return Err(Error::invalid(
            "The decision is empty",
            "Write it out, or drop it with `coppice decisions drop ID`.",
        ));
    }
    decision.put(tx).await?;
    tx.touch_project(&decision.project);
    let all = tx.decisions(&decision.project).await?;
    let size = all.iter().map(|row| row.text.len() + row.question.as_ref().map_or(0, String::len)).sum();
    limits::check_prompt("The list of decisions", size)
}
