//! Gets a pod that is running and empty. Safe to repeat: a pod that is on its way is waited for, not made again.

use std::net::IpAddr;
use std::sync::Arc;

use coppice_core::Error;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::ledger::Entry;
use super::{Key, Pods, Reserved};
use crate::cluster::manifest::Identity;
use crate::cluster::status::{self, Start};
use crate::cluster::{Order, Trouble};

/// After this long, a pod that is still starting counts as waiting, as it does while a large image is pulled.
const START_S: u64 = 30;

fn unrecorded(cause: std::io::Error) -> Error {
    Error::storage("record a pod", cause)
}

impl Pods {
    /// One try. Its trouble is on the board until a later try succeeds or the pod is released.
    pub async fn reserve(
        self: &Arc<Self>,
        key: &Key,
        order: Result<Order, Trouble>,
    ) -> Result<Reserved, Trouble> {
        let reserved = async { self.obtain(key, order?, false).await }.await;
        self.note(key, reserved.as_ref().err().cloned(), false);
        reserved
    }

    pub(super) async fn obtain(
        self: &Arc<Self>,
        key: &Key,
        order: Order,
        is_cache: bool,
    ) -> Result<Reserved, Trouble> {
        let Order { cluster, sandbox, template, managed, .. } = &order;
        let settings = json!([cluster.context, cluster.namespace, sandbox.limits(), template, managed]);
        let recipe = format!("{:x}", Sha256::digest(settings.to_string()));
        let entry = match self.ledger.entry(key) {
            Some(entry) if entry.recipe == recipe && entry.program.is_none() => {
                Entry { cluster: cluster.clone(), ..entry }
            }
            unfit => {
                if let Some(entry) = unfit {
                    self.discard(&entry).await;
                }
                let name = format!(
                    "coppice-{}-{}-{:.5}",
                    key.task,
                    key.line,
                    uuid::Uuid::new_v4().simple().to_string()
                );
                Entry { key: key.clone(), name, cluster: cluster.clone(), recipe, program: None }
            }
        };
        let is_known = self.ledger.entry(key).is_some();
        self.ledger.save(&entry).map_err(unrecorded)?;
        // A full quota refuses even a pod that is there already.
        if !is_known || cluster.get(&entry.name).await?.is_none() {
            let owner = self.ledger.owner().map_err(unrecorded)?;
            let identity = Identity { name: &entry.name, owner: &owner, task: &key.task };
            cluster.create(&order.manifest(&identity, is_cache).await?, false).await?;
        }

        let mut address: Option<IpAddr> = None;
        let settled = |pod: &Value| {
            address = pod["status"]["podIP"].as_str().and_then(|text| text.parse().ok());
            status::at_start(pod)
        };
        match cluster.watch(&entry.name, START_S, settled).await? {
            Some(Start::Ready) => {}
            Some(Start::Waiting(why)) => return Err(Trouble::Wait(why)),
            Some(Start::Failed(trouble)) => {
                self.discard(&entry).await;
                return Err(trouble);
            }
            None => {
                let describe = cluster.spell(&format!("describe pod {}", entry.name));
                return Err(Trouble::Wait(format!("it is still starting, and `{describe}` says why")));
            }
        }
        match cluster.link(&entry.name).await {
            Ok((link, calls)) => Ok(Reserved::new(self.clone(), order, entry, address, link, calls)),
            Err(trouble) => {
                if matches!(trouble, Trouble::Fix(_)) {
                    self.discard(&entry).await;
                }
                Err(trouble)
            }
        }
    }
}
