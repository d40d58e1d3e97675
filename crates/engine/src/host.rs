//! Starts and stops an engine. One file lock decides which process hosts it.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use coppice_api::{Client, Home, start, wire};
use coppice_core::{Error, ErrorCode, Result};
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::net::UnixListener;
use tokio_util::sync::CancellationToken;

use crate::engine::Engine;
use crate::jobs;
use crate::jobs::command;
use crate::landing;
use crate::logging;
use crate::runner::{cluster, doing};
use crate::scheduler::reconcile;
use crate::server;
use crate::store::{Store, Touched};
use crate::support::{OrWarn, files, reserve, watch};
use crate::tasks::{corrections, leases, notifying, plan_edits};

/// The stack for the threads of a runtime that hosts the engine. In a debug build its nested jobs overflow the usual
/// 2 MiB. Only what is used takes memory.
pub const STACK_BYTES: usize = 16 * 1024 * 1024;

pub struct Hosted {
    engine: Arc<Engine>,
    stopped: CancellationToken,
}

impl Hosted {
    /// Resolves once the engine has shut down and given up the lock.
    pub async fn stopped(&self) {
        self.stopped.cancelled().await;
    }

    /// Agents carry on under their holders.
    pub async fn stop(&self) {
        self.engine.stop();
        self.stopped().await;
    }
}

/// Hosts the engine in this process. `None` if another process does, and is listening.
pub async fn host(home: Home) -> Result<Option<Hosted>> {
    home.create()?;
    let Some(lock) = take_lock(&home).await? else { return Ok(None) };
    reserve::adjust(&home);
    logging::start(&home);
    tracing::info!(version = env!("CARGO_PKG_VERSION"), pid = std::process::id(), "The engine is starting");
    coppice_platform::watching::raise_open_file_limit().or_warn("raise the limit on open files");
    let store = Store::open(&home.database()).await.inspect_err(|error| tracing::error!("{error}"))?;
    let engine = Arc::new(Engine::new(home.clone(), store, link_program(&home)?));

    jobs::leave_shadows(&engine).await.or_warn("repair the worktrees in which hooks were running");
    let socket = home.engine_socket();
    // The guests' comes first, so that both are there once the engine is known to be up.
    let guests = listen(&home.guest_sockets().join("engine.sock"))?;
    let listener = listen(&socket)?;
    let watcher = watch_home(&engine);
    engine.spawn(keep_watching_home(engine.clone(), watcher));
    engine.spawn(cluster::follow(engine.clone()));
    engine.pods.recover().map_err(|cause| Error::storage("take up the pods that are running", cause))?;
    engine.spawn(server::serve(engine.clone(), listener, false));
    engine.spawn(server::serve(engine.clone(), guests, true));
    engine.spawn(leases::sweep(engine.clone()));
    engine.spawn(plan_edits::follow(engine.clone()));
    engine.spawn(notifying::follow(engine.clone()));
    engine.spawn(doing::follow(engine.clone()));
    engine.spawn(corrections::follow(engine.clone()));
    engine.spawn(landing::follow_pull_requests(engine.clone()));
    let shared = engine.clone();
    let git_lock = Arc::new(open_lock(&home.data().join("git.lock"))?);
    let held = git_lock.clone();
    engine.spawn(async move {
        command::abandon_all(&shared).await;
        outwait_orphans(&shared, &held).await;
        reconcile::run(shared).await;
    });

    let stopped = CancellationToken::new();
    let running = stopped.clone().drop_guard();
    let hosted = Hosted { engine: engine.clone(), stopped };
    tokio::spawn(async move {
        engine.stopping().await;
        // A socket left behind tells holders that the engine crashed and should be started again.
        files::discard(&socket);
        command::abandon_all(&engine).await;
        engine.drain().await;
        coppice_git::share_lock(None);
        tracing::info!("The engine has stopped");
        git_lock.unlock().or_warn("release the lock on git");
        lock.unlock().or_warn("release the engine's lock");
        drop(running);
    });
    Ok(Some(hosted))
}

fn listen(socket: &Path) -> Result<UnixListener> {
    files::discard(socket);
    UnixListener::bind(socket)
        .and_then(|listener| {
            fs::set_permissions(socket, fs::Permissions::from_mode(0o600)).map(|()| listener)
        })
        .map_err(|cause| Error::storage(format_args!("listen on {}", socket.display()), cause))
}

fn open_lock(path: &Path) -> Result<File> {
    let opened = File::options().create(true).read(true).append(true).open(path);
    opened.map_err(|cause| Error::storage(format_args!("open {}", path.display()), cause))
}

/// A killed engine's git commands run on, and one that is repeated under them would trip over their locks.
/// One that is still running after five seconds is ended, unless it is updating the user's checkout.
async fn outwait_orphans(engine: &Engine, lock: &File) {
    for tries in 0..6000 {
        if lock.try_lock().is_ok() {
            break;
        } else if tries == 500
            && let Err(error) = jobs::end_abandoned(engine).await
        {
            tracing::warn!("An earlier engine's hooks may still be running: {error}");
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    coppice_git::share_lock(lock.try_clone().ok());
}

async fn take_lock(home: &Home) -> Result<Option<File>> {
    let failed = |cause| Error::storage(format_args!("lock {}", home.engine_lock().display()), cause);
    let lock = open_lock(&home.engine_lock())?;
    // The lock's owner may be on its way up or down. Either ends soon, and neither sends word.
    for _ in 0..3000 {
        match lock.try_lock() {
            Ok(()) => return Ok(Some(lock)),
            Err(TryLockError::Error(cause)) => return Err(failed(cause)),
            Err(_) if answers(home).await => return Ok(None),
            Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
    Err(wire::disconnected("another process holds its lock and does not answer"))
}

/// Connecting proves nothing, since a dying engine's socket still takes connections.
async fn answers(home: &Home) -> bool {
    let client = Client { home: home.clone(), link: None, origin: Default::default(), on_demand: false };
    !client.subscribe().await.is_err_and(|error| error.code == ErrorCode::EngineUnavailable)
}

/// Agents get this link's folder on their `PATH`, which exposes nothing else beside the program.
fn link_program(home: &Home) -> Result<PathBuf> {
    let folder = home.data().join("bin");
    let program = start::program()?;
    let link = folder.join("coppice");
    let fresh = folder.join("coppice.new");
    let replace = || {
        fs::create_dir_all(&folder)?;
        files::discard(&fresh);
        std::os::unix::fs::symlink(program.canonicalize()?, &fresh)?;
        fs::rename(&fresh, &link)
    };
    replace().map_err(|cause| Error::storage(format_args!("create {}", link.display()), cause))?;
    Ok(link)
}

/// Holds the watcher for as long as the engine runs. If there is none, it asks until the system grants one.
async fn keep_watching_home(engine: Arc<Engine>, mut watcher: Option<RecommendedWatcher>) {
    while watcher.is_none() {
        tokio::time::sleep(watch::AFTER_REFUSAL).await;
        watcher = watch_home(&engine);
        if watcher.is_some() {
            engine.store.announce(Touched::default());
        }
    }
    std::future::pending().await
}

/// A failure is kept, for `coppice doctor` and for whoever starts a task.
fn watch_home(engine: &Arc<Engine>) -> Option<RecommendedWatcher> {
    let watcher = home_watcher(engine).map_err(|cause| watch::failure("config.toml", cause));
    let failure = watcher.as_ref().err().cloned();
    let earlier = std::mem::replace(&mut *engine.watches.home_failure(), failure);
    if earlier.is_some() { watcher.ok() } else { watcher.or_warn("follow the settings") }
}

/// A raised limit starts tasks at once, and an engine whose folder is deleted ends.
fn home_watcher(engine: &Arc<Engine>) -> notify::Result<RecommendedWatcher> {
    let config = engine.home.config_file();
    let socket = engine.home.engine_socket();
    let weak = Arc::downgrade(engine);
    let folders = [
        config.parent().map(PathBuf::from),
        socket.parent().map(PathBuf::from),
        Some(engine.home.data().into()),
    ];
    let handle = move |event: notify::Result<notify::Event>| {
        let (Ok(event), Some(engine)) = (event, weak.upgrade()) else { return };
        if event.paths.iter().any(|path| path.file_name() == config.file_name()) {
            engine.store.announce(Touched::default());
        } else if event.kind.is_remove() && !(socket.exists() && engine.home.engine_lock().exists()) {
            engine.stop();
        }
    };
    let mut watcher =
        RecommendedWatcher::new(handle, notify::Config::default().with_event_kinds(EventKindMask::CORE))?;
    for folder in folders.into_iter().flatten() {
        watcher.watch(&folder, RecursiveMode::NonRecursive)?;
    }
    Ok(watcher)
}
