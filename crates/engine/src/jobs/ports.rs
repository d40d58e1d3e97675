//! Gives each task ten ports that no other task has.

use std::net::{Ipv4Addr, TcpListener};

use coppice_api::PORTS_EACH;
use coppice_core::{Error, ErrorCode, Result};

use crate::store::{TaskRow, Tx};

/// Below the ports that Linux and macOS hand out by themselves.
const PORTS: std::ops::Range<u16> = 20_000..32_000;

fn is_unused(first: u16) -> bool {
    (first..first + PORTS_EACH).all(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok())
}

/// Sees to it that the task holds ports, its old ones if it can, and saves it.
pub async fn assign(tx: &mut Tx, task: &mut TaskRow) -> Result<()> {
    if !task.workspace.holds_port {
        let held = tx.held_ports().await?;
        let is_unheld = |first: &u16| held.binary_search(first).is_err();
        // Whatever listens on its old ones is likely to be its own.
        let own = task.workspace.port.filter(is_unheld);
        let free = own
            .or_else(|| PORTS.step_by(PORTS_EACH.into()).filter(is_unheld).find(|first| is_unused(*first)));
        task.workspace.port = Some(match free {
            Some(first) => first,
            None => reclaim(tx).await?,
        });
        task.workspace.holds_port = true;
    }
    tx.save(task).await
}

/// Takes the ports of a task that is running nothing. It gets others when it next needs them.
async fn reclaim(tx: &mut Tx) -> Result<u16> {
    for mut resting in tx.resting_on_ports().await? {
        if let Some(first) = resting.workspace.port.take().filter(|first| is_unused(*first)) {
            resting.workspace.holds_port = false;
            tx.save(&mut resting).await?;
            return Ok(first);
        }
    }
    let message = format!("No ten ports in a row are free between {} and {}", PORTS.start, PORTS.end);
    Err(Error::new(ErrorCode::LimitExceeded, message, "Stop some tasks or servers, then try again."))
}
