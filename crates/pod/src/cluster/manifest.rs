//! The pod that Coppice asks for, and what a user's template may not change in it.

use std::io::Write;
use std::path::{Path, PathBuf};

use coppice_core::Error;
use coppice_core::sandbox::Sandbox;
use serde_json::{Value, json};

use super::{Cluster, Trouble};

pub const PROGRAM: &str = "agent";
pub const KEEPER: &str = "files";
/// Its value tells one engine's pods from another's in the same namespace.
pub const OWNER_LABEL: &str = "coppice/engine";
const USER: u32 = 1000;

#[derive(Clone)]
pub struct Order {
    pub cluster: Cluster,
    pub sandbox: Sandbox,
    /// The text of the sandbox's `pod_template`.
    pub template: Option<Vec<u8>>,
    /// The folder of this machine that has worktrees and homes. It has the same path in the pod.
    pub data: PathBuf,
    /// Folders of an administrator's settings, which the program may read and not change.
    pub managed: Vec<PathBuf>,
}

/// Names a pod, and says whose it is.
pub struct Identity<'a> {
    pub name: &'a str,
    pub owner: &'a str,
    pub task: &'a str,
}

impl Order {
    /// A cache has only a keeper.
    fn bare(&self, Identity { name, owner, task }: &Identity, is_cache: bool) -> Value {
        let sandbox = &self.sandbox;
        // In an image, only root may enter /root.
        let data = if self.data.starts_with("/root") { Path::new("/root") } else { &self.data };
        let mut volumes = vec![("coppice".to_owned(), Path::new("/coppice")), ("coppice-data".into(), data)];
        volumes
            .extend(self.managed.iter().zip(1..).map(|(path, n)| (format!("coppice-managed-{n}"), &**path)));
        let container = |name: &str, verb: &str, own: (&str, &str), resources: Value| {
            let mount = |(volume, path): &(String, &Path)| json!({"name": volume, "mountPath": path, "readOnly": name == PROGRAM && volume.contains("managed")});
            let own = json!({"name": own.0, "mountPath": own.1});
            json!({
                "name": name,
                "image": sandbox.image,
                "command": ["coppice", "pod", verb],
                "workingDir": "/",
                "volumeMounts": std::iter::once(own).chain(volumes.iter().map(mount)).collect::<Vec<_>>(),
                "resources": resources,
                "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}},
                "terminationMessagePolicy": "FallbackToLogsOnError",
            })
        };

        let mut limits = json!({});
        let mut keepers =
            json!({"requests": {"cpu": "10m", "memory": "32Mi"}, "limits": {"memory": "512Mi"}});
        if let Some(cpus) = sandbox.cpus {
            limits["cpu"] = format!("{}m", (cpus * 1000.0).ceil()).into();
            // A quota on limits refuses a pod in which any container has none.
            keepers["limits"]["cpu"] = "500m".into();
        }
        if let Some(bytes) = sandbox.memory_bytes() {
            limits["memory"] = bytes.to_string().into();
        }
        if sandbox.gpu == Some(true) {
            limits["nvidia.com/gpu"] = "1".into();
        }
        let mut program = container(PROGRAM, "run", ("coppice-tmp", "/tmp"), json!({"limits": limits}));
        program["envFrom"] =
            sandbox.secrets.iter().flatten().map(|name| json!({"secretRef": {"name": name}})).collect();
        let keeper = container(KEEPER, "keep", ("coppice-link", "/coppice-link"), keepers);

        let names = volumes.iter().map(|(name, _)| name.as_str()).chain(["coppice-tmp", "coppice-link"]);
        let role = if is_cache { "cache" } else { "task" };
        json!({
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {
                "name": name,
                "labels": {"app.kubernetes.io/managed-by": "coppice", OWNER_LABEL: owner, "coppice/role": role, "coppice/task": task},
                "annotations": {"cluster-autoscaler.kubernetes.io/safe-to-evict": "false"},
            },
            "spec": {
                "restartPolicy": "Never",
                "automountServiceAccountToken": false,
                "enableServiceLinks": false,
                "securityContext": {
                    "runAsNonRoot": true, "runAsUser": USER, "runAsGroup": USER, "seccompProfile": {"type": "RuntimeDefault"},
                },
                "containers": [program, keeper],
                "volumes": names.map(|name| json!({"name": name, "emptyDir": {}})).collect::<Vec<_>>(),
            },
        })
    }

    pub(crate) async fn manifest(&self, identity: &Identity<'_>, is_cache: bool) -> Result<Value, Trouble> {
        let bare = self.bare(identity, is_cache);
        let mut pod = match &self.template {
            Some(template) => self.merge(&bare, template).await?,
            None => bare.clone(),
        };
        if let Some(what) = weakened(&bare, &pod) {
            let hint = "Take that out of the template. docs/kubernetes.md says what every pod keeps to.";
            return Err(Trouble::fix(format!("The sandbox's `pod_template` {what}"), hint));
        }
        if let Some(containers) = pod["spec"]["containers"].as_array_mut().filter(|_| is_cache) {
            containers.retain(|container| container["name"] == KEEPER);
            // If its engine never comes back, it still gives up its room.
            pod["spec"]["activeDeadlineSeconds"] = (24 * 60 * 60).into();
        }
        Ok(pod)
    }

    /// `kubectl` reads the YAML, and merges lists by their items' names as Kubernetes does. It asks no server.
    async fn merge(&self, pod: &Value, template: &[u8]) -> Result<Value, Trouble> {
        let write = || {
            let mut file = tempfile::NamedTempFile::new()?;
            file.write_all(template).map(|()| file)
        };
        let file = write().map_err(|cause| Error::storage("write a pod's template", cause))?;
        let patch = format!("--patch-file={}", file.path().display());
        let merged = self
            .cluster
            .json(&["patch", "--local", "--filename=-", &patch, "--output=json"], Some(pod))
            .await;
        merged.map_err(|trouble| {
            let said = trouble.error().message;
            let said = said.split_once("error: ").map_or(&*said, |(_, said)| said);
            let hint = "It must be part of a Pod, in YAML or JSON. docs/kubernetes.md has an example.";
            Trouble::fix(format!("The sandbox's `pod_template` cannot be merged: {said}"), hint)
        })
    }
}

/// The first way in which `pod` is less safe than `bare`, or would not work. The words follow "the template".
fn weakened(bare: &Value, pod: &Value) -> Option<&'static str> {
    let spec = &pod["spec"];
    let items = |list: &'static str| spec[list].as_array().into_iter().flatten();
    let containers = || items("containers").chain(items("initContainers"));
    let contexts = || containers().chain([spec]).map(|owner| &owner["securityContext"]);
    let is_token = |volume: &Value| {
        volume["projected"]["sources"]
            .as_array()
            .into_iter()
            .flatten()
            .any(|source| source["serviceAccountToken"].is_object())
    };
    let is_ours = |container: &&Value| container["name"] == PROGRAM || container["name"] == KEEPER;
    let differs = |pointer: &str| pod.pointer(pointer) != bare.pointer(pointer);
    let rules = [
        (differs("/kind") || pod["template"].is_object(), "is not part of a Pod"),
        (
            differs("/metadata/name")
                || differs("/metadata/namespace")
                || differs("/metadata/labels/coppice~1engine"),
            "sets the pod's name, its namespace or a label of Coppice's",
        ),
        (
            items("containers").any(|container| !container["image"].is_string()),
            "has a container with no image. The agent's container is called `agent`",
        ),
        (
            items("containers")
                .filter(is_ours)
                .any(|ours| ours["command"][0] != "coppice" || ours["args"].is_array()),
            "changes the command of Coppice's containers",
        ),
        (differs("/spec/restartPolicy"), "sets `restartPolicy`, which could start an agent twice"),
        (
            differs("/spec/automountServiceAccountToken") || items("volumes").any(is_token),
            "gives the pod a service-account token",
        ),
        (
            differs("/spec/securityContext/runAsNonRoot")
                || contexts().any(|context| context["runAsUser"] == 0 || context["runAsNonRoot"] == false),
            "runs a container as root",
        ),
        (
            contexts()
                .any(|context| context["privileged"] == true || context["allowPrivilegeEscalation"] == true),
            "gives a container privileges",
        ),
        (
            ["hostNetwork", "hostPID", "hostIPC"].iter().any(|key| spec[key] == true),
            "shares the node's network or processes",
        ),
    ];
    rules.into_iter().find_map(|(is_broken, what)| is_broken.then_some(what))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bare(sandbox: Value, data: &str) -> Value {
        let cluster = Cluster {
            kubectl: "kubectl".into(),
            variables: Default::default(),
            context: "c".into(),
            namespace: "n".into(),
        };
        let sandbox = Sandbox::from_json(sandbox).unwrap();
        let order = Order {
            cluster,
            sandbox,
            template: None,
            data: data.into(),
            managed: vec!["/etc/claude-code".into()],
        };
        order.bare(&Identity { name: "a", owner: "b", task: "c" }, false)
    }

    #[test]
    fn limits_and_secrets_go_to_the_programs_container_and_no_value_is_in_the_spec() {
        let settings = json!({"image": "i", "cpus": 1.5, "memory": "2g", "gpu": true, "secrets": ["keys"], "env": {"KEY": "hush"}});
        let pod = bare(settings, "/root/.local/share/coppice");
        let [program, keeper] = [0, 1].map(|index| &pod["spec"]["containers"][index]);
        assert_eq!(
            program["resources"]["limits"],
            json!({"cpu": "1500m", "memory": "2147483648", "nvidia.com/gpu": "1"})
        );
        assert_eq!(
            (&program["envFrom"], &keeper["envFrom"]),
            (&json!([{"secretRef": {"name": "keys"}}]), &Value::Null)
        );
        assert_eq!(program["volumeMounts"][2]["mountPath"], "/root");
        assert_eq!(
            (&program["volumeMounts"][3]["readOnly"], &keeper["volumeMounts"][3]["readOnly"]),
            (&json!(true), &json!(false))
        );
        assert!(!pod.to_string().contains("hush"));
    }

    #[test]
    fn a_template_cannot_weaken_a_pod() {
        let bare = bare(json!({"image": "i"}), "/data");
        let with = |parent: &str, key: &str, value: Value| {
            let mut pod = bare.clone();
            pod.pointer_mut(parent).unwrap()[key] = value;
            weakened(&bare, &pod)
        };
        assert_eq!(with("/spec", "nodeSelector", json!({"pool": "agents"})), None);
        assert_eq!(with("/spec/securityContext", "runAsUser", json!(5000)), None);
        for (parent, key, value) in [
            ("/spec", "automountServiceAccountToken", json!(true)),
            ("/spec", "hostNetwork", json!(true)),
            ("/spec", "restartPolicy", json!("OnFailure")),
            ("/spec", "initContainers", json!([{"name": "x", "securityContext": {"runAsUser": 0}}])),
            ("/spec/securityContext", "runAsNonRoot", Value::Null),
            ("/spec/containers/0/securityContext", "privileged", json!(true)),
            ("/spec/containers/0", "command", json!(["sleep"])),
            ("/spec/volumes/0", "projected", json!({"sources": [{"serviceAccountToken": {}}]})),
            ("/metadata/labels", OWNER_LABEL, json!("other")),
        ] {
            assert!(with(parent, key, value).is_some(), "{parent}/{key}");
        }
    }
}
