//! Runs `kubectl`. No secret is ever among its arguments, or in what it is asked to create.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use coppice_core::text;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::{Child, Command};
use tokio::sync::mpsc;
use tokio_yamux::session::SessionType;

use super::manifest::KEEPER;
use super::{Trouble, pace, status};
use crate::link::Link;
use crate::wire::{GREETING, VERSION};

/// The streams that a keeper has opened.
pub type Calls = mpsc::Receiver<UnixStream>;

const PATIENCE: Duration = Duration::from_secs(30);

/// It holds the user's variables, so it has no `Debug`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Cluster {
    pub kubectl: PathBuf,
    pub variables: BTreeMap<String, String>,
    /// Empty, each of these is whatever is current.
    pub context: String,
    pub namespace: String,
}

fn last_words(errors: &[u8]) -> String {
    let errors = String::from_utf8_lossy(errors);
    let is_log = |line: &&str| line.starts_with(['E', 'W', 'I']) && line.contains(".go:");
    let lines: Vec<_> = errors.lines().filter(|line| !is_log(line)).collect();
    text::one_line(text::tail(&lines.join(" "), 900), 900)
}

impl Cluster {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.kubectl);
        command.env_clear().envs(&self.variables).current_dir("/").kill_on_drop(true);
        // In a group of its own, no Ctrl-C that is meant for the engine's terminal reaches it.
        command.process_group(0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        for (name, value) in [("context", &self.context), ("namespace", &self.namespace)] {
            command.args((!value.is_empty()).then(|| format!("--{name}={value}")));
        }
        command.args(arguments);
        command
    }

    /// How the user would type a command for this cluster.
    pub fn spell(&self, arguments: &str) -> String {
        format!("kubectl --context {} -n {} {arguments}", self.context, self.namespace)
    }

    fn unstartable(&self, cause: std::io::Error) -> Trouble {
        Trouble::fix(format!("{} could not be run: {cause}", self.kubectl.display()), "Install kubectl.")
    }

    /// What it printed, or else its complaint.
    async fn attempt(
        &self,
        arguments: &[&str],
        input: Option<&Value>,
    ) -> Result<Result<Vec<u8>, String>, Trouble> {
        let _turn = pace::take_turn().await;
        let mut command = self.command(arguments);
        let output = async {
            if let Some(input) = input {
                let mut file = tempfile::tempfile()?;
                file.write_all(input.to_string().as_bytes())?;
                file.rewind()?;
                command.stdin(file);
            }
            command.output().await
        };
        let output = tokio::time::timeout(PATIENCE, output).await.map_err(|_| status::silence())?;
        let output = output.map_err(|cause| self.unstartable(cause))?;
        Ok(if output.status.success() { Ok(output.stdout) } else { Err(last_words(&output.stderr)) })
    }

    /// A server that has just restarted refuses everyone until it has read its Roles. So a lack of permission counts
    /// only if the server confirms it.
    async fn explain(&self, said: &str) -> Trouble {
        let is_unconfirmed = status::is_about_permission(said)
            && !self.refused_requests().await.is_ok_and(|refused| !refused.is_empty());
        match is_unconfirmed {
            true => Trouble::Wait(format!("the cluster seems to be starting ({said})")),
            false => status::complaint(said),
        }
    }

    pub async fn json(&self, arguments: &[&str], input: Option<&Value>) -> Result<Value, Trouble> {
        let output = match self.attempt(arguments, input).await? {
            Ok(output) => output,
            Err(said) => return Err(self.explain(&said).await),
        };
        // It can end early and still succeed.
        serde_json::from_slice(&output).map_err(|_| status::silence())
    }

    /// Fills in the context and the namespace, so that a later `kubectl config use-context` moves no task.
    pub async fn pinned(self) -> Result<Self, Trouble> {
        let hint = "`kubectl config get-contexts` lists them. Set one as the sandbox's `context`.";
        let view = self.attempt(&["config", "view", "--minify", "--output=json"], None).await?;
        let view = view.map_err(|said| Trouble::fix(format!("kubectl has no such context: {said}"), hint))?;
        let view: Value = serde_json::from_slice(&view).unwrap_or_default();
        let found = &view["contexts"][0];
        let context = found["name"].as_str().ok_or_else(|| Trouble::fix("kubectl has no context", hint))?;
        let namespace = match self.namespace.as_str() {
            "" => found["context"]["namespace"].as_str().unwrap_or("default"),
            given => given,
        };
        Ok(Self { context: context.into(), namespace: namespace.into(), ..self })
    }

    /// These requests name their address, which spares `kubectl` from first asking what the server has.
    fn address(&self, rest: &str) -> String {
        format!("--raw=/api/v1/namespaces/{}/pods{rest}", self.namespace)
    }

    /// A pod of that name that is there already counts as made. With `is_trial`, the server only says whether it would be.
    pub async fn create(&self, pod: &Value, is_trial: bool) -> Result<(), Trouble> {
        let address = self.address(if is_trial {
            "?fieldValidation=Strict&dryRun=All"
        } else {
            "?fieldValidation=Strict"
        });
        match self.attempt(&["create", &address, "--filename=-"], Some(pod)).await? {
            Err(said) if !said.contains("(AlreadyExists)") => Err(self.explain(&said).await),
            _ => Ok(()),
        }
    }

    /// `None` if the server says that there is no such pod.
    pub async fn get(&self, name: &str) -> Result<Option<Value>, Trouble> {
        let mut list =
            self.json(&["get", &self.address(&format!("?fieldSelector=metadata.name={name}"))], None).await?;
        let items = list["items"].as_array_mut().ok_or_else(status::silence)?;
        Ok(items.pop())
    }

    pub async fn list(&self, label: &str) -> Result<Vec<Value>, Trouble> {
        let mut list = self.json(&["get", &self.address(&format!("?labelSelector={label}"))], None).await?;
        list["items"].as_array_mut().map(std::mem::take).ok_or_else(status::silence)
    }

    /// Follows a pod until `settled` returns something. `None` if that took too long, or if the watch ended, as it
    /// does without complaint when the server restarts.
    pub async fn watch<T>(
        &self,
        name: &str,
        seconds: u64,
        mut settled: impl FnMut(&Value) -> Option<T>,
    ) -> Result<Option<T>, Trouble> {
        // It starts from whatever the server has cached, and catches up. To start from the very latest, a server with
        // an older etcd waits for some pod to change, and in a quiet cluster gives up.
        let address = self.address(&format!(
            "?watch=1&resourceVersion=0&timeoutSeconds={seconds}&fieldSelector=metadata.name={name}"
        ));
        let _turn = pace::take_turn().await;
        let mut child = self.command(&["get", &address]).spawn().map_err(|cause| self.unstartable(cause))?;
        let mut lines = BufReader::new(child.stdout.take().ok_or_else(status::silence)?).lines();
        let follow = async {
            while let Ok(Some(line)) = lines.next_line().await {
                let event: Value = serde_json::from_str(&line).unwrap_or_default();
                if let Some(found) = settled(&event["object"]) {
                    return Ok(Some(found));
                }
            }
            match child.wait_with_output().await {
                Ok(output) if !output.status.success() => {
                    Err(self.explain(&last_words(&output.stderr)).await)
                }
                _ => Ok(None),
            }
        };
        tokio::time::timeout(Duration::from_secs(seconds + 5), follow).await.unwrap_or(Ok(None))
    }

    /// It does not wait for the node, so it is only for a pod whose program has ended or has been given up.
    /// Returns whether there was such a pod.
    pub async fn delete(&self, name: &str) -> Result<bool, Trouble> {
        match self.attempt(&["delete", &self.address(&format!("/{name}?gracePeriodSeconds=0"))], None).await?
        {
            Err(said) if !said.contains("(NotFound)") => Err(status::complaint(&said)),
            outcome => Ok(outcome.is_ok()),
        }
    }

    /// Those of the requests that Coppice makes which the user may not.
    pub async fn refused_requests(&self) -> Result<Vec<String>, Trouble> {
        let mut refused = Vec::new();
        let on_pods = ["create", "get", "list", "watch", "delete"].map(|verb| (verb, ""));
        for (verb, subresource) in on_pods.into_iter().chain([("create", "exec")]) {
            let asked = serde_json::json!({"kind": "SelfSubjectAccessReview", "apiVersion": "authorization.k8s.io/v1", "spec": {
                "resourceAttributes": {"namespace": self.namespace, "verb": verb, "resource": "pods", "subresource": subresource},
            }});
            let review =
                ["create", "--raw=/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", "--filename=-"];
            let answer =
                self.attempt(&review, Some(&asked)).await?.map_err(|said| status::complaint(&said))?;
            let answer: Value = serde_json::from_slice(&answer).map_err(|_| status::silence())?;
            if answer["status"]["allowed"] != true {
                refused.push(format!("{verb} pods/{subresource}").trim_end_matches('/').to_owned());
            }
        }
        Ok(refused)
    }

    /// Opens a link to a pod's keeper.
    pub(crate) async fn link(&self, name: &str) -> Result<(Link, Calls), Trouble> {
        let mut command =
            self.command(&["exec", "--stdin", name, "--container", KEEPER, "--", "coppice", "pod", "link"]);
        let _turn = pace::take_turn().await;
        let mut child = command.stdin(Stdio::piped()).spawn().map_err(|cause| self.unstartable(cause))?;
        let (Some(input), Some(output)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(status::silence());
        };
        let mut output = BufReader::new(output);
        let greeting = async {
            let mut lines = (&mut output).take(64 * 1024).lines();
            while let Ok(Some(line)) = lines.next_line().await {
                if let Some(rest) = line.strip_prefix(GREETING) {
                    return check_greeting(rest);
                }
            }
            Err(self.failed_exec(&mut child).await)
        };
        tokio::time::timeout(PATIENCE, greeting).await.map_err(|_| status::silence())??;
        let (callers, calls) = mpsc::channel(64);
        let accept = move |stream| drop(callers.try_send(stream));
        Ok((Link::start(tokio::io::join(output, input), SessionType::Client, accept, child), calls))
    }

    async fn failed_exec(&self, child: &mut Child) -> Trouble {
        let mut errors = Vec::new();
        if let Some(stream) = child.stderr.take() {
            stream.take(64 * 1024).read_to_end(&mut errors).await.ok();
        }
        let said = last_words(&errors);
        match self.explain(&said).await {
            // Any other refusal is about this one pod, whose status says more.
            Trouble::Fix(_) if !said.to_lowercase().contains("forbidden") => Trouble::Wait(said),
            trouble => trouble,
        }
    }
}

fn check_greeting(rest: &str) -> Result<(), Trouble> {
    let hint = "Build the image again from this version's Containerfile, and push it under a new tag.";
    match rest.split_whitespace().collect::<Vec<_>>()[..] {
        [version] if version == VERSION.to_string() => Ok(()),
        [_, "git"] => Err(Trouble::fix("The image has no git", hint)),
        _ => Err(Trouble::fix("The image's coppice is of a version that this one cannot work with", hint)),
    }
}
