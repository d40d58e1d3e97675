//! Keeps one link to each remote host in this machine's `config.toml`, and tells the page how each stands.
//!
//! Each is followed by a task of its own, so a slow or dead host holds up nothing else.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use coppice_api::{Client, Error, ErrorCode, Home, HostSettings, Result};
use serde::Serialize;
use tauri::async_runtime::JoinHandle;
use tokio::sync::Notify;

use crate::page::{News, Page};

const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(10);
/// A link that has never worked may be failing to sign in, which servers punish when it is frequent.
const LONGEST_FIRST_CONTACT: Duration = Duration::from_secs(300);

#[derive(Clone, Serialize)]
pub struct Standing {
    name: String,
    settings: HostSettings,
    /// Rises each time the host is reached; 0 until it first is.
    connection: u32,
    away: Option<Error>,
}

struct Remote {
    link: Arc<coppice_api::Link>,
    standing: Standing,
    wanted: Arc<Notify>,
    follower: JoinHandle<()>,
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.follower.abort();
    }
}

#[derive(Default)]
struct Known {
    remotes: BTreeMap<String, Remote>,
    /// Why `config.toml` cannot be read. The links that it named before are kept.
    problem: Option<Error>,
}

pub struct Hosts {
    home: Home,
    page: Arc<Page>,
    known: Mutex<Known>,
}

impl Hosts {
    pub fn new(home: Home, page: Arc<Page>) -> Arc<Self> {
        Arc::new(Self { home, page, known: Mutex::default() })
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the links match `config.toml`.
    pub fn reload(self: &Arc<Self>) {
        let mut known = self.known();
        let listed = coppice_engine::remote_hosts(&self.home);
        known.problem = listed.as_ref().err().cloned();
        if let Ok(listed) = listed {
            known.remotes.retain(|name, remote| listed.get(name) == Some(&remote.link.settings));
            for (name, settings) in listed {
                known.remotes.entry(name.clone()).or_insert_with(|| self.start(name, settings));
            }
        }
        self.announce(&known);
    }

    /// Refuses while the host is known to be away, or an approval could take effect minutes after
    /// its key was pressed. Being asked makes the link try again at once.
    pub fn client(&self, name: &str, repo: Option<String>) -> Result<Client> {
        let known = self.known();
        let remote = known.remotes.get(name).ok_or_else(|| {
            Error::new(ErrorCode::NotFound, format!("There is no host called {name}"), "Add it under Hosts.")
        })?;
        if let Some(away) = &remote.standing.away {
            remote.wanted.notify_one();
            return Err(Error { hint: format!("Nothing was sent. {}", away.hint), ..away.clone() });
        }
        Ok(self.through(&remote.link, repo))
    }

    fn through(&self, link: &Arc<coppice_api::Link>, repo: Option<String>) -> Client {
        let mut client = Client::from_env(self.home.clone(), None);
        client.origin.is_window = true;
        client.through(link.clone(), repo)
    }

    fn start(self: &Arc<Self>, name: String, settings: HostSettings) -> Remote {
        let link = coppice_api::Link::new(name.clone(), settings.clone());
        let wanted = Arc::<Notify>::default();
        let follower = tauri::async_runtime::spawn(self.clone().maintain(link.clone(), wanted.clone()));
        Remote { link, standing: Standing { name, settings, connection: 0, away: None }, wanted, follower }
    }

    async fn maintain(self: Arc<Self>, link: Arc<coppice_api::Link>, wanted: Arc<Notify>) {
        let mut pause = FIRST_RETRY;
        let mut longest = LONGEST_FIRST_CONTACT;
        loop {
            let Err(error) = self.relay(&link, || (pause, longest) = (FIRST_RETRY, LONGEST_RETRY)).await;
            self.update(&link, |standing| standing.away = Some(error));
            let _ = tokio::time::timeout(pause, wanted.notified()).await;
            pause = longest.min(pause * 2);
        }
    }

    /// Passes changes on until the link drops.
    async fn relay(&self, link: &Arc<coppice_api::Link>, reached: impl FnOnce()) -> Result<Infallible> {
        let mut events = self.through(link, None).subscribe().await?;
        reached();
        self.update(link, |standing| (standing.connection, standing.away) = (standing.connection + 1, None));
        while let Ok(changed) = events.next().await {
            self.page.tell(News::Changed { host: Some(link.name.clone()), changed });
        }
        let message = format!("The link to {} dropped", link.name);
        Err(Error::new(ErrorCode::HostUnreachable, message, "Work there carries on."))
    }

    fn update(&self, link: &Arc<coppice_api::Link>, change: impl FnOnce(&mut Standing)) {
        let mut known = self.known();
        // The host may have been edited since, and have another link.
        if let Some(remote) = known.remotes.get_mut(&link.name).filter(|now| Arc::ptr_eq(&now.link, link)) {
            change(&mut remote.standing);
            self.announce(&known);
        }
    }

    fn announce(&self, known: &Known) {
        let hosts = known.remotes.values().map(|remote| remote.standing.clone()).collect();
        self.page.tell(News::Hosts { hosts, problem: known.problem.clone() });
    }
}
