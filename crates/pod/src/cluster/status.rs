//! What a pod's status, or a complaint of `kubectl`'s, means.

use serde_json::Value;

use super::Trouble;
use super::manifest::{KEEPER, PROGRAM};

/// What Go's network code and an overloaded server say. `kubectl` gives these no code of their own.
const PASSING: [&str; 15] = [
    "was refused",
    "connection refused",
    "connection reset",
    "connection lost",
    "unable to connect",
    "no route to host",
    "no such host",
    "timeout",
    "timed out",
    "eof",
    "goaway",
    "(serviceunavailable)",
    "(toomanyrequests)",
    "(internalerror)",
    "(conflict)",
];
const SIGNED_OUT: [&str; 6] = [
    "unauthorized",
    "must be logged in",
    "getting credentials",
    "provide credentials",
    "expired certificate",
    "system:anonymous",
];

pub fn silence() -> Trouble {
    Trouble::Wait("the cluster does not answer".into())
}

/// As opposed to a refusal by a quota or a policy, which is "forbidden" too.
pub fn is_about_permission(said: &str) -> bool {
    said.contains("is forbidden: User ") && !said.contains("system:anonymous")
}

pub fn complaint(said: &str) -> Trouble {
    let lower = said.to_lowercase();
    let has_any = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
    // The pod's name differs from try to try, and the trouble does not.
    let about_pod = said.split_once("is forbidden: ").map_or(said, |(_, why)| why);
    if said.is_empty() {
        silence()
    } else if has_any(&SIGNED_OUT) {
        Trouble::SignIn(said.trim_start_matches("error: ").into())
    } else if has_any(&["exceeded quota", "status unknown for quota"]) {
        Trouble::Wait(format!("the namespace's quota is full ({about_pod})"))
    } else if has_any(&["(badrequest)", "(invalid)", " is invalid", "(forbidden)", "(notfound)"])
        || !has_any(&PASSING)
    {
        let hint = "Correct the sandbox's settings or your permissions. `coppice doctor` checks both.";
        Trouble::fix(format!("The cluster refused a pod: {about_pod}"), hint)
    } else {
        Trouble::Wait(format!("the cluster does not answer ({said})"))
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn condition<'a>(pod: &'a Value, kind: &str) -> &'a Value {
    let mut all = pod["status"]["conditions"].as_array().into_iter().flatten();
    all.find(|condition| condition["type"] == kind).unwrap_or(&Value::Null)
}

fn containers(pod: &Value) -> impl Iterator<Item = &Value> {
    ["initContainerStatuses", "containerStatuses"]
        .into_iter()
        .flat_map(|list| pod["status"][list].as_array())
        .flatten()
}

fn state<'a>(pod: &'a Value, name: &str) -> &'a Value {
    containers(pod).find(|container| container["name"] == name).map_or(&Value::Null, |found| &found["state"])
}

#[derive(Debug, PartialEq)]
pub enum Start {
    Ready,
    /// It may yet start, and is kept.
    Waiting(String),
    /// It will not start, and another must be made.
    Failed(Trouble),
}

/// `None` while there is nothing to do but wait.
pub fn at_start(pod: &Value) -> Option<Start> {
    let scheduled = condition(pod, "PodScheduled");
    if pod["metadata"]["deletionTimestamp"].is_string()
        || pod["status"]["reason"].is_string()
        || is_unreachable(pod)
        || containers(pod).any(was_ended_from_outside)
    {
        return Some(Start::Failed(Trouble::Wait(format!("its last pod {}", loss(pod)))));
    } else if scheduled["status"] == "False" {
        return Some(Start::Waiting(format!("nothing can schedule it ({})", text(&scheduled["message"]))));
    } else if let Some(trouble) = containers(pod).find_map(container_trouble) {
        return Some(Start::Failed(trouble));
    }
    let is_running = |name| state(pod, name)["running"].is_object();
    // A cache has no program.
    (is_running(KEEPER) && (is_running(PROGRAM) || state(pod, PROGRAM).is_null())).then_some(Start::Ready)
}

/// As when its node restarts. That says nothing of the image.
fn was_ended_from_outside(container: &Value) -> bool {
    let ended = &container["state"]["terminated"];
    let was_signalled = ended["exitCode"] == 137 || ended["exitCode"] == 143;
    match text(&ended["reason"]) {
        "Unknown" | "ContainerStatusUnknown" => true,
        reason => was_signalled && reason != "OOMKilled",
    }
}

fn container_trouble(container: &Value) -> Option<Trouble> {
    let image = text(&container["image"]);
    let waiting = &container["state"]["waiting"];
    let ended = &container["state"]["terminated"];
    let is_ours = [KEEPER, PROGRAM].contains(&text(&container["name"]));
    match text(&waiting["reason"]) {
        "ErrImagePull" | "ImagePullBackOff" | "ErrImageNeverPull" | "InvalidImageName" => Some(Trouble::fix(
            format!("The image {image} cannot be pulled: {}", text(&waiting["message"])),
            "Push it, or correct the sandbox's `image`. A private registry needs `imagePullSecrets` in its `pod_template`.",
        )),
        "CreateContainerConfigError" | "CreateContainerError" | "RunContainerError" => Some(Trouble::fix(
            format!("A pod's container cannot be made: {}", text(&waiting["message"])),
            "Create what it names, or correct the sandbox's `secrets` or `pod_template`.",
        )),
        _ if ended["reason"] == "OOMKilled" => {
            Some(Trouble::fix("A pod ran out of memory as it started", "Raise the sandbox's `memory`."))
        }
        _ if ended.is_object() && is_ours => Some(Trouble::fix(
            format!("The image {image} cannot run `coppice pod`: {}", text(&ended["message"]).trim()),
            "It needs this version's coppice on its PATH, and git. The Containerfile adds them.",
        )),
        _ if ended.is_object() && ended["exitCode"] != 0 => Some(Trouble::fix(
            format!(
                "The container {} of the `pod_template` failed: {}",
                text(&container["name"]),
                text(&ended["message"])
            ),
            "Correct the template.",
        )),
        _ => None,
    }
}

/// Only the cluster's watch on its nodes makes a pod unready whose containers are ready.
fn is_unreachable(pod: &Value) -> bool {
    condition(pod, "Ready")["status"] == "False"
        && condition(pod, "ContainersReady")["status"] == "True"
        && condition(pod, "Ready")["reason"] != "ReadinessGatesNotReady"
}

#[derive(Debug, PartialEq)]
pub enum Health {
    /// As far as the cluster knows.
    Running,
    /// With its node's name.
    Unreachable(String),
    /// Its keeper has ended, so nothing more can be fetched. The words follow "its pod".
    Gone(String),
}

pub fn health(pod: Option<&Value>) -> Health {
    let Some(pod) = pod else { return Health::Gone("was deleted".into()) };
    if matches!(text(&pod["status"]["phase"]), "Failed" | "Succeeded")
        || state(pod, KEEPER)["terminated"].is_object()
    {
        Health::Gone(loss(pod))
    } else if is_unreachable(pod) {
        Health::Unreachable(text(&pod["spec"]["nodeName"]).into())
    } else {
        Health::Running
    }
}

/// Whether the program's container was killed for memory. `None` until the cluster knows that it has ended.
pub fn was_out_of_memory(pod: &Value) -> Option<bool> {
    let ended = &state(pod, PROGRAM)["terminated"];
    ended.is_object().then(|| ended["reason"] == "OOMKilled")
}

/// What has become of a pod, in words that follow "its pod".
pub fn loss(pod: &Value) -> String {
    let disruption = condition(pod, "DisruptionTarget");
    let node = text(&pod["spec"]["nodeName"]);
    let keeper = &state(pod, KEEPER)["terminated"];
    if pod["status"]["reason"].is_string() {
        format!("was evicted ({})", text(&pod["status"]["message"]).trim())
    } else if keeper["reason"] == "Unknown"
        || keeper["reason"] == "ContainerStatusUnknown"
        || is_unreachable(pod)
    {
        format!("died with its node, {node}")
    } else if disruption["status"] == "True" {
        format!("was evicted ({})", text(&disruption["message"]))
    } else if pod["metadata"]["deletionTimestamp"].is_string() {
        "was deleted".into()
    } else if keeper["reason"] == "OOMKilled" {
        "ran out of memory in the container that keeps its files".into()
    } else {
        format!("was ended on the node {node}")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_complaint_is_for_waiting_for_signing_in_or_for_fixing() {
        let kind = |said| match complaint(said) {
            Trouble::Wait(_) => "wait",
            Trouble::SignIn(_) => "sign in",
            _ => "fix",
        };
        for (said, expected) in [
            (
                r#"Error from server (Forbidden): pods "a" is forbidden: exceeded quota: few, requested: pods=1"#,
                "wait",
            ),
            (
                "The connection to the server 10.0.0.1:6443 was refused - did you specify the right host or port?",
                "wait",
            ),
            ("Unable to connect to the server: net/http: TLS handshake timeout", "wait"),
            ("error: You must be logged in to the server (Unauthorized)", "sign in"),
            (
                "Unable to connect to the server: getting credentials: exec: executable aws failed with exit code 255",
                "sign in",
            ),
            (
                r#"Error from server (Forbidden): pods "a" is forbidden: failed quota: few: must specify limits.cpu"#,
                "fix",
            ),
            (r#"Error from server (NotFound): namespaces "agnets" not found"#, "fix"),
            (r#"Error from server (BadRequest): strict decoding error: unknown field "spec.timeout""#, "fix"),
            (r#"error: context "prd" does not exist"#, "fix"),
        ] {
            assert_eq!(kind(said), expected, "{said}");
        }
    }

    fn pod(ready: &str, keeper: Value, program: Value) -> Value {
        json!({"spec": {"nodeName": "n1"}, "status": {
            "phase": "Running",
            "conditions": [{"type": "Ready", "status": ready}, {"type": "ContainersReady", "status": "True"}],
            "containerStatuses": [{"name": KEEPER, "state": keeper}, {"name": PROGRAM, "state": program}],
        }})
    }

    #[test]
    fn a_pod_on_a_silent_node_is_never_taken_for_gone_even_while_it_is_being_deleted() {
        let running = json!({"running": {}});
        let mut silent = pod("False", running.clone(), running.clone());
        silent["metadata"] = json!({"deletionTimestamp": "2026-01-01T00:00:00Z"});
        assert_eq!(health(Some(&silent)), Health::Unreachable("n1".into()));
        assert_eq!(health(Some(&pod("True", running.clone(), running))), Health::Running);
        let lost = json!({"terminated": {"reason": "Unknown"}});
        assert_eq!(
            health(Some(&pod("False", lost.clone(), lost))),
            Health::Gone("died with its node, n1".into())
        );
    }

    #[test]
    fn a_pod_that_dies_as_it_starts_blames_the_image_only_if_it_failed_by_itself() {
        let needs_human = |reason: &str, code: u32| {
            let ended = json!({"terminated": {"reason": reason, "exitCode": code}});
            match at_start(&pod("True", ended.clone(), ended)) {
                Some(Start::Failed(trouble)) => trouble.needs_human(),
                other => panic!("{other:?}"),
            }
        };
        assert!(!needs_human("Unknown", 255) && !needs_human("Error", 137));
        assert!(needs_human("StartError", 128) && needs_human("Error", 2) && needs_human("OOMKilled", 137));
    }

    #[test]
    fn the_work_can_be_fetched_when_only_the_programs_container_was_killed() {
        let killed = pod("True", json!({"running": {}}), json!({"terminated": {"reason": "OOMKilled"}}));
        assert_eq!((health(Some(&killed)), was_out_of_memory(&killed)), (Health::Running, Some(true)));
    }
}
