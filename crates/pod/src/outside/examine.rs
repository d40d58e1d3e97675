//! Finds out, before any task depends on it, whether a cluster will run an order's pods.

use std::sync::Arc;

use coppice_core::Error;

use super::{Key, Pods};
use crate::cluster::manifest::{Identity, OWNER_LABEL};
use crate::cluster::{Cluster, Order, Trouble};

impl Pods {
    fn owner(&self) -> Result<String, Error> {
        self.ledger.owner().map_err(|cause| Error::storage("name this engine's pods", cause))
    }

    /// Asks whether the pod would be accepted, and makes none.
    pub async fn vet(&self, order: &Order) -> Result<(), Trouble> {
        let identity = Identity { name: "coppice-trial", owner: &self.owner()?, task: "trial" };
        order.cluster.create(&order.manifest(&identity, false).await?, true).await
    }

    /// Starts a pod, reaches into it, and deletes it.
    pub async fn try_out(self: &Arc<Self>, order: &Order) -> Result<(), Trouble> {
        let refused = order.cluster.refused_requests().await?;
        if !refused.is_empty() {
            return Err(Trouble::fix(
                format!("In the namespace {}, you may not: {}", order.cluster.namespace, refused.join(", ")),
                "Check the sandbox's `namespace`, or ask for the Role in examples/kubernetes/role.yaml.",
            ));
        }
        let key =
            Key { task: "trial".into(), line: format!("{:.4}", uuid::Uuid::new_v4().simple().to_string()) };
        let pods = self.clone();
        let order = order.clone();
        // The pod is deleted even if whoever asked has left.
        let trial = tokio::spawn(async move {
            let outcome = pods.obtain(&key, order, false).await.map(drop);
            pods.release(&key).await;
            outcome
        });
        trial.await.map_err(|cause| Error::storage("try a pod", cause))?
    }

    /// This engine's pods there that nothing is using.
    pub async fn strays(&self, cluster: &Cluster) -> Result<Vec<String>, Trouble> {
        let before = self.ledger.current();
        let pods = cluster.list(&format!("{OWNER_LABEL}={}", self.owner()?)).await?;
        let in_use: Vec<_> =
            before.into_iter().chain(self.ledger.current()).map(|entry| entry.name).collect();
        let names = pods.iter().filter_map(|pod| pod["metadata"]["name"].as_str());
        Ok(names.map(str::to_owned).filter(|name| !in_use.contains(name)).collect())
    }
}
