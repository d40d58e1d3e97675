//! A sandbox's settings, as `config.toml`, a sandbox file and a pipeline's step all give them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Error, Result, SandboxEngine, json};

macro_rules! settings {
    ($($(#[$attribute:meta])* $field:ident: $type:ty,)+) => {
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
        #[serde(deny_unknown_fields)]
        #[ts(optional_fields)]
        pub struct Sandbox {
            $($(#[$attribute])* #[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)+
        }

        impl Sandbox {
            /// These settings, with `base`'s for those that are not given. No default ever outranks either.
            pub fn over(self, base: &Self) -> Self {
                Self { $($field: self.$field.or_else(|| base.$field.clone()),)+ }
            }
        }
    };
}

settings! {
    /// By default bubblewrap on Linux and, if `unattended`, Seatbelt on macOS. Otherwise, or if a setting needs one, a container engine.
    engine: SandboxEngine,
    image: String,
    mounts: Vec<Mount>,
    /// Default: true.
    network: bool,
    /// `host` shares your network, your local services included. A container may name any of its engine's.
    network_mode: String,
    /// Such as `2g`.
    memory: String,
    cpus: f64,
    /// The most processes and threads.
    pids: u32,
    gpu: bool,
    /// Kubernetes only. By default the current context of your `kubectl`, as it is when the task is created.
    context: String,
    /// Kubernetes only. By default the context's.
    namespace: String,
    /// Kubernetes only. Each key of these Secrets becomes a variable.
    secrets: Vec<String>,
    /// Kubernetes only. Part of a Pod, to be merged into Coppice's: a table, or the path of a YAML or JSON file.
    #[ts(optional, type = "string | Record<string, unknown>")]
    pod_template: Value,
    /// Turns the agent's permission prompts off. Under bubblewrap or Seatbelt it also gets your toolchains and package caches.
    unattended: bool,
    #[serde(alias = "env_vars")]
    env: BTreeMap<String, String>,
    #[serde(alias = "timeout")]
    timeout_s: u32,
    /// The only built-in tools that the agent gets.
    tools: Vec<String>,
    /// Those of the user's own MCP servers that it gets.
    mcps: Vec<String>,
    /// Named pools.
    resources: Vec<String>,
    model: String,
    effort: String,
    /// Dollars for each run of the agent.
    max_budget: f64,
    /// Goes before the prompt.
    system_prompt: String,
    /// Goes before the prompt.
    claude_md: String,
    /// The result must be JSON that fits this.
    #[ts(optional, type = "Record<string, unknown>")]
    output_schema: serde_json::Map<String, Value>,
    /// A type that is described to the agent.
    input_type: String,
    /// A type that is described to the agent. To have it judged, use a gate.
    output_type: String,
    /// Paths that the prompt mentions, and the text of each.
    input_files: BTreeMap<String, String>,
    /// Ignored: an agent always starts in its worktree.
    workdir: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Mount {
    pub host_path: String,
    /// By default the same path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container_path: Option<String>,
    /// Default: true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readonly: Option<bool>,
}

impl Mount {
    pub fn inside(&self) -> &str {
        self.container_path.as_deref().unwrap_or(&self.host_path)
    }

    pub fn is_writable(&self) -> bool {
        self.readonly == Some(false)
    }
}

impl Sandbox {
    /// An unknown key is refused, since ignoring it might loosen the sandbox.
    pub fn from_json(value: Value) -> Result<Self, String> {
        match json::fields::<Self>(value)? {
            (_, unknown) if !unknown.is_empty() => Err(format!("a sandbox has no field `{}`", unknown[0])),
            (sandbox, _) => sandbox.check().map(|()| sandbox),
        }
    }

    pub fn from_file(file: &str, bytes: &[u8]) -> Result<Self> {
        Self::from_json(json::parse(file, bytes)?)
            .map_err(|why| Error::invalid(format!("{file}: {why}"), "docs/sandboxes.md lists the fields."))
    }

    pub fn check(&self) -> Result<(), String> {
        let is_positive =
            |number: Option<f64>| number.is_none_or(|number| number > 0.0 && number.is_finite());
        let is_variable = |name: &String| {
            name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let is_place = |mount: &Mount| {
            [&mount.host_path, mount.inside()]
                .iter()
                .all(|path| path.starts_with('/') || path.starts_with("~/"))
        };
        let is_word =
            |word: &Option<String>| word.as_ref().is_none_or(|word| word.starts_with(char::is_alphanumeric));
        let is_cluster_name = |name: &String| {
            name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '.')
        };
        let is_template = |template: &Value| template.is_object() || template.is_string();
        let rules = [
            ("namespace", self.namespace.iter().all(is_cluster_name), "a name in lower case, such as agents"),
            (
                "secrets",
                self.secrets.iter().flatten().all(is_cluster_name),
                "names of Secrets, in lower case",
            ),
            ("pod_template", self.pod_template.iter().all(is_template), "a file's path, or a table"),
            ("memory", self.memory.is_none() || self.memory_bytes().is_some(), "a size such as 512m or 2g"),
            ("cpus", is_positive(self.cpus), "more than 0"),
            ("max_budget", is_positive(self.max_budget), "more than 0"),
            ("pids", self.pids != Some(0), "1 or more"),
            ("timeout", self.timeout_s != Some(0), "1 second or more"),
            ("env", self.env.iter().flat_map(BTreeMap::keys).all(is_variable), "names of variables"),
            ("mounts", self.mounts.iter().flatten().all(is_place), "absolute paths"),
            ("image", is_word(&self.image), "an image's name"),
            ("network_mode", is_word(&self.network_mode), "a network's name"),
        ];
        let broken = rules.iter().find(|(_, holds, _)| !holds);
        broken.map_or(Ok(()), |(field, _, wanted)| Err(format!("field `{field}` must be {wanted}")))
    }

    pub fn memory_bytes(&self) -> Option<u64> {
        let size = self.memory.as_ref()?.trim().to_lowercase();
        let size = size.trim_end_matches('b').trim_end_matches('i');
        let power = ['k', 'm', 'g', 't'].iter().position(|unit| size.ends_with(*unit)).map_or(0, |at| at + 1);
        let number: f64 = size[..size.len() - power.min(1)].trim().parse().ok()?;
        Some((number * 1024f64.powi(power as i32)) as u64).filter(|bytes| *bytes > 0)
    }

    pub fn is_unattended(&self) -> bool {
        self.unattended == Some(true)
    }

    pub fn has_network(&self) -> bool {
        self.network != Some(false) && self.network_mode.as_deref() != Some("none")
    }

    /// The first setting that only a container can honour.
    pub fn needs_container(&self) -> Option<&'static str> {
        let own_network =
            self.has_network() && self.network_mode.as_deref().is_some_and(|mode| mode != "host");
        let settings = [
            ("image", self.image.is_some()),
            ("memory", self.memory.is_some()),
            ("cpus", self.cpus.is_some()),
            ("pids", self.pids.is_some()),
            ("network_mode", own_network),
        ];
        settings.into_iter().find_map(|(name, is_set)| is_set.then_some(name))
    }

    /// Whether it runs the host's own programs, and has no image.
    pub fn is_light(&self) -> bool {
        matches!(self.engine, Some(SandboxEngine::Bubblewrap | SandboxEngine::Seatbelt))
    }

    pub fn is_seatbelt(&self) -> bool {
        self.engine == Some(SandboxEngine::Seatbelt)
    }

    pub fn is_container(&self) -> bool {
        matches!(self.engine, Some(SandboxEngine::Podman | SandboxEngine::Docker))
    }

    pub fn is_pod(&self) -> bool {
        self.engine == Some(SandboxEngine::Kubernetes)
    }

    /// The first setting that only a cluster can honour.
    pub fn needs_cluster(&self) -> Option<&'static str> {
        let settings = [
            ("context", self.context.is_some()),
            ("namespace", self.namespace.is_some()),
            ("secrets", self.secrets.is_some()),
            ("pod_template", self.pod_template.is_some()),
        ];
        settings.into_iter().find_map(|(name, is_set)| is_set.then_some(name))
    }

    /// The first setting that a pod cannot honour, with what to do instead.
    pub fn unfit_for_pod(&self) -> Option<(&'static str, &'static str)> {
        let policy = "Take it out. A NetworkPolicy limits a pod's network; docs/kubernetes.md has one.";
        let settings = [
            (
                "mounts",
                self.mounts.as_ref().is_some_and(|mounts| !mounts.is_empty()),
                "A pod has none of this machine's files. Put them in the image, or add a volume with `pod_template`.",
            ),
            ("network", self.network == Some(false), policy),
            ("network_mode", self.network_mode.is_some(), policy),
            ("pids", self.pids.is_some(), "Take it out. Each node sets that limit for its pods."),
        ];
        settings.into_iter().find_map(|(name, is_set, hint)| is_set.then_some((name, hint)))
    }

    /// What of a cluster it is given.
    fn cluster_access(&self) -> Option<Value> {
        let Self { context, namespace, image, secrets, pod_template, .. } = self;
        let mut access = serde_json::json!({
            "context": context, "namespace": namespace, "image": image, "secrets": secrets, "pod_template": pod_template,
        });
        access.as_object_mut()?.retain(|_, value| !value.is_null());
        self.is_pod().then_some(access)
    }

    /// Whether these settings mean nothing on the host.
    pub fn confines(&self) -> bool {
        self.engine.is_some()
            || self.needs_cluster().is_some()
            || !self.has_network()
            || self.needs_container().is_some()
            || self.mcps.is_some()
            || self.is_unattended()
            || self.mounts.as_ref().is_some_and(|mounts| !mounts.is_empty())
    }

    /// Without the settings that describe one particular job.
    pub fn limits(&self) -> Self {
        Self {
            system_prompt: None,
            claude_md: None,
            output_schema: None,
            input_type: None,
            output_type: None,
            input_files: None,
            resources: None,
            ..self.clone()
        }
    }

    /// What it reaches on the host, which a repository or an agent may not grant itself.
    pub fn powers(&self) -> Vec<String> {
        let mounts = self.mounts.iter().flatten().map(|mount| {
            format!("{} {}", if mount.is_writable() { "write to" } else { "read" }, mount.host_path)
        });
        let servers = self.mcps.iter().flatten().map(|name| format!("use your MCP server {name}"));
        let variables = self.env.iter().flatten().map(|(name, value)| format!("{SETS}{name}={value}"));
        let is_shared =
            self.network_mode.as_deref() == Some("host") || (self.is_seatbelt() && self.has_network());
        let network = is_shared.then(|| "reach your local services".into());
        let unattended = self
            .is_unattended()
            .then(|| "run without prompts, with your toolchains and package caches".into());
        let cluster = self.cluster_access().map(|access| format!("start pods with your kubectl: {access}"));
        mounts.chain(servers).chain(network).chain(unattended).chain(cluster).chain(variables).collect()
    }

    /// The first setting in which this is looser than `parent`.
    pub fn looser_than(&self, parent: &Self) -> Option<&'static str> {
        fn above<T: PartialOrd>(own: Option<T>, limit: Option<T>) -> bool {
            limit.is_some_and(|limit| own.is_none_or(|own| own > limit))
        }
        let beyond = |own: &[String], allowed: &[String]| own.iter().any(|name| !allowed.contains(name));
        let is_granted = |mount: &Mount| {
            let covers = |granted: &Mount| {
                granted.host_path == mount.host_path && (granted.is_writable() || !mount.is_writable())
            };
            parent.mounts.iter().flatten().any(covers)
        };
        let network = |sandbox: &Self| match sandbox.engine {
            Some(_) => sandbox.network_mode.clone(),
            None => Some("host".into()),
        };
        let other_network = network(parent).as_deref() != Some("host") && network(self) != network(parent);
        let tools = |allowed: &Vec<String>| self.tools.as_ref().is_none_or(|own| beyond(own, allowed));
        let servers = |sandbox: &Self| sandbox.mcps.clone().unwrap_or_default();
        let variables =
            |sandbox: &Self| sandbox.env.iter().flatten().map(|pair| format!("{pair:?}")).collect::<Vec<_>>();
        let settings = [
            (
                "engine",
                parent.engine.is_some() && (self.engine.is_none() || self.is_pod() != parent.is_pod()),
            ),
            ("cluster", parent.is_pod() && self.cluster_access() != parent.cluster_access()),
            ("network", self.has_network() && (!parent.has_network() || other_network)),
            ("mounts", !self.mounts.iter().flatten().all(is_granted)),
            ("memory", above(self.memory_bytes(), parent.memory_bytes())),
            ("cpus", above(self.cpus, parent.cpus)),
            ("pids", above(self.pids, parent.pids)),
            ("timeout", above(self.timeout_s, parent.timeout_s)),
            ("max_budget", above(self.max_budget, parent.max_budget)),
            ("gpu", self.gpu == Some(true) && parent.gpu != Some(true)),
            ("unattended", self.is_unattended() && !parent.is_unattended()),
            ("tools", parent.tools.as_ref().is_some_and(tools)),
            ("mcps", beyond(&servers(self), &servers(parent))),
            ("env", beyond(&variables(self), &variables(parent))),
        ];
        settings.into_iter().find_map(|(name, is_looser)| is_looser.then_some(name))
    }
}

/// The sandbox that needs no settings, unless the user or the repository has one of this name.
pub const UNATTENDED: &str = "unattended";

/// Opens each of [`Sandbox::powers`] that sets a variable.
pub const SETS: &str = "set ";

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn sandbox(value: Value) -> Sandbox {
        Sandbox::from_json(value).unwrap()
    }

    #[test]
    fn a_child_may_only_be_tighter() {
        let parent = sandbox(
            json!({"engine": "podman", "memory": "1g", "tools": ["Read", "Bash"], "mounts": [{"host_path": "/a"}]}),
        );
        let child = |change: Value| sandbox(change).over(&parent).looser_than(&parent);
        assert_eq!(
            child(json!({"memory": "512MiB", "network": false, "tools": ["Read"], "mounts": []})),
            None
        );
        assert_eq!(child(json!({"memory": "1.5g"})), Some("memory"));
        assert_eq!(child(json!({"network_mode": "host"})), Some("network"));
        assert_eq!(child(json!({"mounts": [{"host_path": "/a", "readonly": false}]})), Some("mounts"));
        assert_eq!(child(json!({"tools": ["Write"]})), Some("tools"));
        assert_eq!(child(json!({"mcps": ["mail"]})), Some("mcps"));
        assert_eq!(Sandbox::default().looser_than(&parent), Some("engine"));
    }

    #[test]
    fn a_doubtful_setting_is_refused_by_name() {
        let refusal = |value: Value| Sandbox::from_json(value).unwrap_err();
        assert_eq!(
            refusal(json!({"netwrok": false})),
            "there is no field `netwrok`; did you mean `network`?"
        );
        assert_eq!(refusal(json!({"seccomp": "strict"})), "a sandbox has no field `seccomp`");
        assert!(refusal(json!({"Memory": "lots"})).starts_with("field `memory`"));
        assert!(refusal(json!({"network": "no"})).starts_with("field `network`"));
    }
}
