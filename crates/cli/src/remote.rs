//! Points the command at another machine, and says when the link to it drops.

use std::io::Write;
use std::path::PathBuf;

use coppice_api::calls::ListProjects;
use coppice_api::{Client, ErrorCode, Home, Link, Result};

pub async fn client(name: String, repo: Option<PathBuf>) -> Result<Client> {
    let home = Home::find()?;
    let link = Link::new(name.clone(), coppice_engine::remote_host(&home, &name)?);
    let mut up = link.is_up();
    tokio::spawn(async move {
        let mut was_lost = false;
        while up.changed().await.is_ok() {
            let is_up = *up.borrow_and_update();
            // The terminal may be raw.
            let _ = match (is_up, std::mem::replace(&mut was_lost, !is_up)) {
                (false, _) => write!(std::io::stderr(), "\r\nThe link to {name} dropped. Reconnecting…\r\n"),
                (true, true) => write!(std::io::stderr(), "Reconnected to {name}.\r\n"),
                _ => Ok(()),
            };
        }
    });
    let mut client = Client::from_env(home, None).through(link, repo.map(|path| path.display().to_string()));
    if client.origin.repo.is_none() {
        // A verb that needs a repository says so itself.
        match client.call(ListProjects {}).await {
            Ok(projects) if projects.len() == 1 => client.origin.repo = Some(projects[0].path.clone()),
            Err(error) if error.code != ErrorCode::Forbidden => return Err(error),
            _ => {}
        }
    }
    Ok(client)
}
