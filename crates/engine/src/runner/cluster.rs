//! Tells the human of trouble with a cluster, once, and takes that back when it has passed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use coppice_core::{BatchId, InboxKind, Result, State, TaskId};
use coppice_pod::{Key, Notice, Trouble};

use crate::compose::pausing;
use crate::engine::Engine;
use crate::store::Touched;
use crate::support::OrWarn;

/// Follows "The batch is paused, because".
const OF_ITS_CLUSTER: &str = "of its cluster.";

#[derive(Default)]
struct Told {
    notices: BTreeMap<Key, Notice>,
    /// The batches that were paused, each with the pods that it was paused for.
    paused: HashMap<BatchId, HashSet<Key>>,
    /// The pods whose tasks have an inbox item of their own.
    stuck: HashSet<Key>,
}

pub async fn follow(engine: Arc<Engine>) {
    take_back_earlier(&engine).await.or_warn("take back what was said of a cluster");
    let mut notices = engine.pods.notices();
    notices.mark_changed();
    let mut commits = engine.store.commits();
    let mut told = Told::default();
    loop {
        tokio::select! {
            _ = notices.changed() => {
                let now = notices.borrow_and_update().clone();
                told.update(&engine, now).await.or_warn("tell of a cluster's trouble");
            }
            touched = commits.next() => {
                commits.catch_up();
                told.notice_fixes(&engine, &touched).await.or_warn("see whether a batch was resumed");
                drop_unused_caches(&engine).await.or_warn("remove a history's cache");
            }
        }
    }
}

/// What an earlier engine told of may have passed since. If not, this one meets it and tells of it again.
async fn take_back_earlier(engine: &Engine) -> Result<()> {
    let items = engine.store.read().await?.paused_and_stuck_items().await?;
    for item in items {
        let mut tx = engine.store.write().await?;
        let task = tx.task(&item.task).await?;
        match (item.kind, &task.batch) {
            (InboxKind::Paused, Some(batch)) if item.text.contains(&format!("because {OF_ITS_CLUSTER}")) => {
                pausing::lift(&mut tx, batch).await?
            }
            (InboxKind::Stuck, _) if task.composition.runs_in_pods() => tx.close_items(vec![item]).await?,
            _ => {}
        }
        tx.commit().await?;
    }
    Ok(())
}

impl Told {
    async fn update(&mut self, engine: &Engine, now: BTreeMap<Key, Notice>) -> Result<()> {
        let set_aside = engine.pods.take_set_aside();
        if now == self.notices && set_aside.is_empty() {
            return Ok(());
        }
        let mut tx = engine.store.write().await?;
        for (id, words) in set_aside {
            let task = tx.task(&TaskId(id)).await?;
            tx.raise(&task, InboxKind::Notice, &words).await?;
        }
        let is_serious = |notice: &Notice| !matches!(notice.trouble, Trouble::Wait(_));
        for (key, notice) in now.iter().filter(|(key, notice)| self.notices.get(key) != Some(notice)) {
            let task = tx.task(&TaskId(key.task.clone())).await?;
            if self.notices.get(key).is_none_or(|before| before.text() != notice.text()) {
                tracing::info!(task = key.task, line = key.line, "A pod has trouble: {}", notice.text());
                tx.touch(&task);
            }
            let batch = match task.batch.as_ref().filter(|_| notice.trouble.needs_human()) {
                Some(id) => tx.batch(id).await?,
                None => None,
            };
            if let Some(batch) = batch {
                self.paused.entry(batch.id.clone()).or_default().insert(key.clone());
                let why = format!("{OF_ITS_CLUSTER} {} The batch then goes on by itself.", notice.text());
                pausing::pause(&mut tx, batch, &task, &why).await?;
            } else if is_serious(notice) && self.stuck.insert(key.clone()) {
                tx.raise(&task, InboxKind::Stuck, &notice.text()).await?;
                tx.call_attention(&task, &notice.text()).await?;
            }
        }
        for key in self.notices.keys().filter(|key| !now.contains_key(key)) {
            let task = tx.task(&TaskId(key.task.clone())).await?;
            tx.touch(&task);
            if self.stuck.remove(key) {
                tx.clear(&task, |kind| kind == InboxKind::Stuck).await?;
            }
        }
        let has_passed = |_: &BatchId, keys: &mut HashSet<Key>| {
            !keys.iter().any(|key| now.get(key).is_some_and(is_serious))
        };
        for (batch, _) in self.paused.extract_if(has_passed).collect::<Vec<_>>() {
            pausing::lift(&mut tx, &batch).await?;
        }
        self.notices = now;
        tx.commit().await
    }

    /// Pods are tried again at once when the settings change, or when the human resumes a batch.
    async fn notice_fixes(&mut self, engine: &Engine, touched: &Touched) -> Result<()> {
        if self.notices.is_empty() {
            return Ok(());
        }
        let mut resumed = Vec::new();
        for batch in self.paused.keys() {
            if !engine.store.read().await?.batch_is_stalled(batch).await? {
                resumed.push(batch.clone());
            }
        }
        self.paused.retain(|batch, _| !resumed.contains(batch));
        if touched.project.is_none() || !resumed.is_empty() {
            engine.pods.try_again();
        }
        Ok(())
    }
}

async fn drop_unused_caches(engine: &Arc<Engine>) -> Result<()> {
    for project in engine.pods.cached_projects() {
        let active = engine.store.read().await?.active_tasks().await?;
        let is_needed = active.iter().any(|task| {
            task.project.0 == project
                && task.composition.runs_in_pods()
                && matches!(task.state(), State::Queued | State::Running | State::Checking | State::Landing)
        });
        if !is_needed {
            let pods = engine.pods.clone();
            engine.spawn(async move { pods.drop_caches(&project).await });
        }
    }
    Ok(())
}
