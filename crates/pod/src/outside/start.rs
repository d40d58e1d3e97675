//! Fills a pod that has been reserved, and starts its program.

use std::io;
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use coppice_terminal::protocol::Spec;
use serde::de::DeserializeOwned;

use super::copies::Copies;
use super::ledger::Entry;
use super::relay::Relay;
use super::{Contents, Pods, Program, Role};
use crate::cluster::{Calls, Order};
use crate::files::{Folder, Kind, Name, send_files, walk};
use crate::frames::{self, Reply};
use crate::link::{Link, blocking};
use crate::wire::{Begin, CacheAccess, GIT_FOLDER, HOLDER_SOCKET, Job, RECORD, Request, SETUP_RECORD, SetUp};

/// Dropping it closes its link, and leaves the pod for the next try or for [`Pods::release`].
pub struct Reserved {
    pods: Arc<Pods>,
    order: Order,
    pub(super) entry: Entry,
    pub(super) address: Option<IpAddr>,
    pub(super) link: Link,
    calls: Option<Calls>,
    /// The folders to keep alike, each with its path in the pod and the files that its listing may leave out.
    kept: Vec<(Folder, PathBuf, Vec<Name>)>,
}

impl Drop for Reserved {
    fn drop(&mut self) {
        if self.calls.is_some() {
            self.link.close();
        }
    }
}

impl Reserved {
    pub(super) fn new(
        pods: Arc<Pods>,
        order: Order,
        entry: Entry,
        address: Option<IpAddr>,
        link: Link,
        calls: Calls,
    ) -> Self {
        Self { pods, order, entry, address, link, calls: Some(calls), kept: Vec::new() }
    }

    pub(super) async fn ask<T: DeserializeOwned>(&self, request: &Request) -> io::Result<T> {
        let mut stream = self.link.open().await?;
        frames::send(&mut stream, request).await?;
        frames::receive::<Reply<T>>(&mut stream).await?.map_err(io::Error::other)
    }

    async fn put(&self, mut folder: Folder, names: Vec<Name>, inside: &Path) -> io::Result<Folder> {
        if names.is_empty() {
            return Ok(folder);
        }
        let mut stream = self.link.open().await?;
        frames::send(&mut stream, &Request::Put(inside.into())).await?;
        blocking(stream, move |stream| send_files(stream, &mut folder, &names).map(|_| folder)).await
    }

    /// Sees to it that `inside` has the history, from the cache as far as that can be had.
    pub(super) async fn supply(
        &self,
        contents: &Contents,
        inside: &Path,
        cache: Option<CacheAccess>,
    ) -> io::Result<()> {
        let gather = Request::Gather { folder: inside.into(), names: contents.history.clone(), cache };
        let mut missing: Vec<Name> = self.ask(&gather).await?;
        missing.retain(|name| contents.history.binary_search(name).is_ok());
        self.put(Folder::at(&contents.checkout.history), missing, inside).await.map(drop)
    }

    /// Gives the pod the worktree and its private git folder. From here on it cannot be used for another try.
    pub async fn fill(&mut self, contents: Contents, role: Role) -> io::Result<()> {
        self.entry.recipe.clear();
        self.pods.ledger.save(&self.entry)?;
        let cache = self.pods.cache_for(&self.order, &contents).await;
        self.supply(&contents, &contents.checkout.history, cache).await?;
        let Contents { git_folder, worktree, checkout, unlike, .. } = contents;
        self.copy(&git_folder, GIT_FOLDER.as_ref()).await?;
        self.ask::<()>(&Request::CheckOut(checkout)).await?;
        let root = worktree.root.clone();
        let worktree = self.put(worktree, unlike.clone(), &root).await?;
        self.kept.push((worktree, root, unlike));
        if role != Role::Command {
            let mut git = Folder::new(Kind::Git, git_folder);
            git.agree_on(walk(&git.root, "".as_ref(), &|path| Kind::Git.has(path)));
            self.kept.push((git, GIT_FOLDER.into(), Vec::new()));
        }
        Ok(())
    }

    /// Copies what is in a folder, or else one file, into the folder `inside`.
    pub async fn copy(&self, from: &Path, inside: &Path) -> io::Result<()> {
        let (root, names) = match from.parent().zip(from.file_name()).filter(|_| from.is_file()) {
            Some((folder, name)) => (folder, Name::new(name).into_iter().collect()),
            None => (from, walk(from, "".as_ref(), &|_| true)),
        };
        self.put(Folder::at(root), names, inside).await.map(drop)
    }

    /// Copies a folder to the same path in the pod, and keeps the two alike once the program has started.
    pub async fn share(&mut self, kind: Kind, root: &Path) -> io::Result<()> {
        std::fs::create_dir_all(root)?;
        let names = walk(root, "".as_ref(), &|path| kind.has(path));
        let folder = self.put(Folder::new(kind, root.into()), names, root).await?;
        self.kept.push((folder, root.into(), Vec::new()));
        Ok(())
    }

    /// Runs the project's setup command. What that makes is not fetched, unless the program changes it.
    pub async fn set_up(&self, job: Job) -> io::Result<SetUp> {
        self.ask(&Request::SetUp(placed(job, SETUP_RECORD))).await
    }

    /// Starts the program, on the commit `start`. Once this succeeds, its holder can be used as any other.
    pub async fn begin(mut self, job: Job, start: String, program: Program) -> io::Result<()> {
        let kept = std::mem::take(&mut self.kept);
        let folders = kept
            .iter()
            .map(|(folder, inside, unlisted)| (folder.kind, inside.clone(), unlisted.clone()))
            .collect();
        let sockets = program.forwards.iter().map(|(inside, _)| inside.clone()).collect();
        let record = program.record.clone();
        tokio::task::spawn_blocking(move || {
            Copies::begin(&record, kept.into_iter().map(|(folder, ..)| folder))
        })
        .await??;
        self.entry.program = Some(program.clone());
        self.pods.ledger.save(&self.entry)?;
        let relay = Relay::claim(&self.pods, self.entry.clone(), program)?;
        // Whether it started is for the pod to say, now or over the next link.
        let begin = Request::Begin(Begin { job: placed(job, RECORD), folders, start, sockets });
        if let Err(cause) = self.ask::<()>(&begin).await {
            tracing::warn!("The pod {} may not have started its program: {cause}", self.entry.name);
        }
        relay.start(self.calls.take().map(|calls| (self.link.clone(), calls)));
        Ok(())
    }

    /// After an error: whether the pod or the way to it has gone, so that another pod is worth a try.
    pub async fn has_gone(&self) -> bool {
        let closed =
            tokio::time::timeout(std::time::Duration::from_secs(1), self.link.closed()).await.is_ok();
        closed
            || self
                .entry
                .cluster
                .get(&self.entry.name)
                .await
                .is_ok_and(|pod| pod.is_none_or(|pod| pod["metadata"]["deletionTimestamp"].is_string()))
    }
}

/// The job as a pod's holder runs it. Nothing there can start an engine.
fn placed(job: Job, record: &str) -> Job {
    let Spec { argv, cwd, env, titles, .. } = job.spec;
    let spec = Spec {
        argv,
        cwd,
        env,
        titles,
        folder: record.into(),
        socket: HOLDER_SOCKET.into(),
        ..Spec::default()
    };
    Job { spec, ..job }
}
