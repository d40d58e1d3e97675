//! Keeps a large project's history in a pod of its own, for as long as the project has work for the cluster.

use std::io;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::{Contents, Key, Pods, Reserved};
use crate::Order;
use crate::wire::{CACHE_FOLDER, CacheAccess, Request};

/// Less than this is sent to each pod sooner than another pod could start.
const WORTH_A_POD: u64 = 4 * 1024 * 1024;

pub struct Cache {
    pod: Reserved,
    password: String,
}

impl Pods {
    /// `None` if the history should be sent straight to the pod. Call it once that pod is running, so that a cache
    /// never takes the last place in a quota.
    pub(super) async fn cache_for(
        self: &Arc<Self>,
        order: &Order,
        contents: &Contents,
    ) -> Option<CacheAccess> {
        if contents.history_bytes() < WORTH_A_POD {
            return None;
        }
        let place = Sha256::digest(format!("{}/{}", order.cluster.context, order.cluster.namespace));
        let key = Key { task: contents.project.clone(), line: format!("cache{:.4}", format!("{place:x}")) };
        let mut caches = self.caches.lock().await;
        super::lock(&self.reserved_caches).insert(key.clone());
        let fill = async {
            if caches.get(&key).is_none_or(|cache| cache.pod.link.is_closed()) {
                let pod = self
                    .obtain(&key, order.clone(), true)
                    .await
                    .map_err(|trouble| io::Error::other(trouble.error()))?;
                let password = match caches.remove(&key).filter(|old| old.pod.entry.name == pod.entry.name) {
                    Some(old) => old.password,
                    None => {
                        let password = uuid::Uuid::new_v4().simple().to_string();
                        pod.ask::<()>(&Request::Serve { password: password.clone() })
                            .await
                            .map(|()| password)?
                    }
                };
                caches.insert(key.clone(), Cache { pod, password });
            }
            let Cache { pod, password } = &caches[&key];
            pod.supply(contents, CACHE_FOLDER.as_ref(), None).await?;
            let address = pod.address.ok_or_else(|| io::Error::other("its pod has no address"))?;
            io::Result::Ok(CacheAccess { address, password: password.clone() })
        };
        match fill.await {
            Ok(access) => Some(access),
            Err(cause) => {
                tracing::warn!("The history is sent to each pod, since it could not be cached: {cause}");
                caches.remove(&key);
                self.release(&key).await;
                None
            }
        }
    }

    /// The projects that have one.
    pub fn cached_projects(&self) -> Vec<String> {
        super::lock(&self.reserved_caches).iter().map(|key| key.task.clone()).collect()
    }

    pub async fn drop_caches(&self, project: &str) {
        let mut caches = self.caches.lock().await;
        let keys: Vec<_> = super::lock(&self.reserved_caches).extract_if(|key| key.task == project).collect();
        for key in keys {
            caches.remove(&key);
            self.release(&key).await;
        }
    }
}
