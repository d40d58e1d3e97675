//! The first process of the container that keeps the files. It serves the engine's link, and outlasts any one of them.

use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::UnixStream as BlockingStream;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use coppice_terminal::mirror::Position;
use coppice_terminal::{Holder, Record, Signal};
use serde::Serialize;
use tokio::io::copy_bidirectional;
use tokio::net::{UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio_yamux::session::SessionType;

use super::git::{self, Bundler};
use super::{KEEPER_SOCKET, RUNNER_SOCKET, cache, connect};
use crate::files::{Clash, Folder, Kind, Name, receive_files, send_files};
use crate::frames;
use crate::link::{Link, blocking};
use crate::wire::{Begin, Ending, Event, HOLDER_SOCKET, Job, RECORD, Request, SETUP_RECORD, SetUp};

/// How long the work can still be fetched once the pod has been told to go. Kubernetes allows it 30 s.
const LAST_CHANCE: Duration = Duration::from_secs(25);
const BETWEEN_LOOKS: Duration = Duration::from_secs(2);
/// A holder says when it has a signal, but not when it has output.
const BETWEEN_OUTPUTS: Duration = Duration::from_millis(500);

#[derive(Clone)]
enum Progress {
    Unstarted,
    Running,
    Ended(Ending),
}

struct Keeper {
    link: watch::Sender<Option<Link>>,
    /// Whoever starts the program, or rules out that it will start, holds this.
    starting: tokio::sync::Mutex<()>,
    progress: watch::Sender<Progress>,
    /// Changes whenever the record has grown.
    grew: watch::Sender<()>,
    /// Changes whenever there are found to be files to fetch.
    changed: watch::Sender<()>,
    work: Mutex<Work>,
}

#[derive(Default)]
struct Work {
    folders: Vec<Folder>,
    bundler: Option<Bundler>,
}

pub async fn keep() -> io::Result<()> {
    let mut shutdown = signal(SignalKind::terminate())?;
    let keeper = Arc::new(Keeper {
        link: watch::Sender::new(None),
        starting: tokio::sync::Mutex::default(),
        progress: watch::Sender::new(Progress::Unstarted),
        grew: watch::Sender::new(()),
        changed: watch::Sender::new(()),
        work: Mutex::default(),
    });
    tokio::spawn(keeper.clone().take_links(UnixListener::bind(KEEPER_SOCKET)?));
    shutdown.recv().await;
    if !matches!(*keeper.progress.borrow(), Progress::Unstarted) {
        tokio::time::sleep(LAST_CHANCE).await;
    }
    Ok(())
}

async fn reply(stream: &mut UnixStream, outcome: io::Result<impl Serialize>) -> io::Result<()> {
    frames::send(stream, &outcome.map_err(|cause| cause.to_string())).await
}

impl Keeper {
    async fn take_links(self: Arc<Self>, listener: UnixListener) {
        while let Ok((connection, _)) = listener.accept().await {
            let keeper = self.clone();
            let accept = move |stream| drop(tokio::spawn(keeper.clone().serve(stream)));
            // An engine that has slept opens a new link before this side knows that the old one is dead.
            if let Some(old) =
                self.link.send_replace(Some(Link::start(connection, SessionType::Server, accept, ())))
            {
                old.close();
            }
        }
    }

    async fn serve(self: Arc<Self>, mut stream: UnixStream) -> io::Result<()> {
        match frames::receive(&mut stream).await? {
            Request::Put(folder) => {
                let put = move |stream: &mut BlockingStream| {
                    receive_files(stream, &mut Folder::at(&folder), Clash::Overwrite, |_| Ok(())).map(drop)
                };
                blocking(stream, put).await
            }
            Request::Gather { folder, names, cache } => {
                let missing =
                    tokio::task::spawn_blocking(move || cache::gather(&folder, names, cache)).await?;
                reply(&mut stream, Ok(missing)).await
            }
            Request::Serve { password } => reply(&mut stream, cache::serve(&password)).await,
            Request::CheckOut(checkout) => {
                reply(&mut stream, tokio::task::spawn_blocking(move || git::check_out(checkout)).await?).await
            }
            Request::SetUp(job) => reply(&mut stream, set_up(job).await).await,
            Request::Begin(begin) => reply(&mut stream, self.begin(begin).await).await,
            Request::Exchange => blocking(stream, move |stream| self.work().exchange(stream)).await,
            Request::Follow(position) => self.follow(&mut stream, position).await,
            Request::Holder => {
                copy_bidirectional(&mut stream, &mut UnixStream::connect(HOLDER_SOCKET).await?)
                    .await
                    .map(drop)
            }
        }
    }

    fn work(&self) -> MutexGuard<'_, Work> {
        self.work.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn begin(self: Arc<Self>, Begin { job, folders, start, sockets }: Begin) -> io::Result<()> {
        let _starting = self.starting.lock().await;
        if !matches!(*self.progress.borrow(), Progress::Unstarted) {
            return Err(io::Error::other("this pod has had its turn"));
        }
        let work = tokio::task::spawn_blocking(move || Work::new(folders, start)).await??;
        *self.work() = work;
        for socket in sockets {
            let folder = socket.parent().unwrap_or(&socket);
            std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            tokio::spawn(self.clone().forward(UnixListener::bind(&socket)?, socket));
        }
        let mut runner = start_job(&job).await?;
        self.progress.send_replace(Progress::Running);
        let keeper = self.clone();
        tokio::spawn(async move {
            if let Ok(mut watch) = Holder::at(HOLDER_SOCKET.into()).watch().await {
                while watch.grew().await {
                    keeper.grew.send_replace(());
                }
            }
            let ending = frames::receive(&mut runner).await.unwrap_or(Ending::Vanished);
            keeper.progress.send_replace(Progress::Ended(ending));
        });
        let keeper = self.clone();
        std::thread::spawn(move || keeper.look_for_changes());
        Ok(())
    }

    /// A program that calls while there is no link waits for the next one.
    async fn forward(self: Arc<Self>, listener: UnixListener, socket: PathBuf) {
        while let Ok((mut caller, _)) = listener.accept().await {
            let mut links = self.link.subscribe();
            let socket = socket.clone();
            tokio::spawn(async move {
                let is_up = |link: &Option<Link>| link.as_ref().is_some_and(|link| !link.is_closed());
                let link = links.wait_for(is_up).await.ok().and_then(|link| link.clone());
                let mut stream = link.ok_or(io::ErrorKind::NotConnected)?.open().await?;
                frames::send(&mut stream, &socket).await?;
                copy_bidirectional(&mut caller, &mut stream).await
            });
        }
    }

    /// It looks, and does not watch, since the pods of a node share its few watches. That takes a tenth of its time at most.
    fn look_for_changes(&self) {
        let mut rest = BETWEEN_LOOKS;
        while matches!(*self.progress.borrow(), Progress::Running) {
            std::thread::sleep(rest);
            let mut work = self.work();
            let started = Instant::now();
            if work.changes().is_ok_and(|changes| changes.iter().any(|names| !names.is_empty())) {
                self.changed.send_replace(());
            }
            rest = BETWEEN_LOOKS.max(started.elapsed() * 10);
        }
    }

    async fn follow(&self, stream: &mut UnixStream, mut position: Position) -> io::Result<()> {
        let starting = self.starting.lock().await;
        self.progress.send_modify(|progress| {
            if matches!(progress, Progress::Unstarted) {
                *progress = Progress::Ended(Ending::NeverBegun);
            }
        });
        drop(starting);
        let record = Record::at(RECORD.into());
        let mut progress = self.progress.subscribe();
        let mut grew = self.grew.subscribe();
        let mut changed = self.changed.subscribe();
        loop {
            let now = progress.borrow_and_update().clone();
            while record.was_claimed()
                && let Some((part, bytes)) = record.next_piece(&mut position)?
            {
                frames::send(stream, &Event::Record(part)).await?;
                frames::send_bytes(stream, &bytes).await?;
            }
            if let Progress::Ended(ending) = now {
                frames::send(stream, &Event::Ended(ending)).await?;
                frames::send_bytes(stream, &record.last_snapshot().encode()).await?;
                // `kubectl exec` can lose the end of what is sent just before a hang-up.
                return tokio::io::copy(stream, &mut tokio::io::sink()).await.map(drop);
            }
            tokio::select! {
                _ = progress.changed() => {}
                _ = grew.changed() => {}
                _ = changed.changed() => frames::send(stream, &Event::Changed).await?,
                () = tokio::time::sleep(BETWEEN_OUTPUTS) => {}
            }
        }
    }
}

/// Returns once its holder listens, with the stream on which the runner will say how it has ended.
async fn start_job(job: &Job) -> io::Result<UnixStream> {
    let mut runner = connect(RUNNER_SOCKET).await?;
    frames::send(&mut runner, job).await?;
    frames::receive::<()>(&mut runner).await.map(|()| runner)
}

async fn set_up(job: Job) -> io::Result<SetUp> {
    let ending = frames::receive(&mut start_job(&job).await?).await.unwrap_or(Ending::Vanished);
    let (code, is_out_of_memory) = match ending {
        Ending::Finished { end: Some(Signal::Exited { code, .. }), is_out_of_memory } => {
            (code, is_out_of_memory)
        }
        Ending::Finished { is_out_of_memory, .. } => (None, is_out_of_memory),
        Ending::Evicted => return Err(io::Error::other("it was evicted")),
        Ending::Vanished | Ending::NeverBegun => (None, false),
    };
    Ok(SetUp { code, log: Record::at(SETUP_RECORD.into()).last_text(), is_out_of_memory })
}

impl Work {
    /// What is here now, with all that setup has made, is not the program's work.
    fn new(folders: Vec<(Kind, PathBuf, Vec<Name>)>, start: String) -> io::Result<Self> {
        let mut work = Self::default();
        for (kind, root, unlisted) in folders {
            std::fs::create_dir_all(&root)?;
            let mut folder = Folder::new(kind, root);
            let listed = folder.list(git::work_files)?;
            folder.agree_on(listed.into_iter().chain(unlisted));
            if kind == Kind::Git {
                work.bundler = Some(Bundler::new(start.clone()));
            }
            work.folders.push(folder);
        }
        Ok(work)
    }

    /// For each folder.
    fn changes(&mut self) -> io::Result<Vec<Vec<Name>>> {
        let worktree = self.folders.iter().find(|folder| folder.kind == Kind::Worktree);
        if let Some(bundler) = &mut self.bundler {
            bundler.refresh(
                worktree.map(|folder| &*folder.root).filter(|root| root.is_dir()).unwrap_or(Path::new("/")),
            );
        }
        let changes = |folder: &Folder| match folder.kind.comes_from_pod() {
            true => Ok(folder.changes(&folder.list(git::work_files)?)),
            false => Ok(Vec::new()),
        };
        self.folders.iter().map(changes).collect()
    }

    fn exchange(&mut self, stream: &mut BlockingStream) -> io::Result<()> {
        let changes = self.changes()?;
        for (folder, names) in self.folders.iter_mut().zip(changes) {
            if folder.kind.comes_from_pod() {
                send_files(stream, folder, &names)?;
                // A file that the engine could not add to is now sent whole.
                let again = folder.changes_among(&names);
                send_files(stream, folder, &again)?;
            }
            if folder.kind.goes_to_pod() {
                receive_files(stream, folder, Clash::Refuse, |_| Ok(()))?;
            }
        }
        Ok(())
    }
}
