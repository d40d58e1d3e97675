//! Turns a sandbox's settings into an order for a pod, and checks that a cluster will take it.

use std::path::PathBuf;

use coppice_core::sandbox::Sandbox;
use coppice_core::{Purpose, Result, text};
use coppice_pod::{Cluster, Order, Trouble};
use serde_json::Value;

use crate::engine::Engine;
use crate::environment::{self, Environment};
use crate::sandbox::{failure, home};
use crate::store::TaskRow;
use crate::support::files;

fn order(engine: &Engine, sandbox: &Sandbox, user: &Environment) -> Result<Order> {
    let kubectl = which::which_in("kubectl", user.get("PATH"), "/").map_err(|_| {
        failure(
            "The sandbox needs kubectl, which is not on your PATH",
            "Install it, or choose another `engine`.",
        )
    })?;
    let cluster = Cluster {
        kubectl,
        variables: user.variables.clone(),
        context: sandbox.context.clone().unwrap_or_default(),
        namespace: sandbox.namespace.clone().unwrap_or_default(),
    };
    Ok(Order {
        cluster,
        sandbox: sandbox.clone(),
        template: sandbox
            .pod_template
            .as_ref()
            .map(|template| read_template(engine, template))
            .transpose()?,
        data: engine.home.data().into(),
        managed: home::MANAGED.iter().map(PathBuf::from).filter(|folder| folder.is_dir()).collect(),
    })
}

/// A path is taken from the folder of `config.toml`. A text of several lines is the template itself.
fn read_template(engine: &Engine, template: &Value) -> Result<Vec<u8>> {
    let text = match template.as_str() {
        Some(text) if text.contains('\n') || text.starts_with('{') => text.to_owned(),
        Some(path) => {
            let file = engine.home.config_file().with_file_name("").join(files::expand(path));
            let name = format!("the `pod_template` {}", file.display());
            let decoded = text::decode(&files::read_bounded(&file, &name)?);
            decoded.map_err(|why| failure(format!("Could not read {name}: {why}"), "Save it as UTF-8."))?
        }
        None => template.to_string(),
    };
    // `kubectl` would use the first document, and drop the others without a word.
    let has_content = |part: &&str| {
        part.lines().any(|line| !line.trim().is_empty() && !line.trim().starts_with(['#', '-']))
    };
    if text.split("\n---").filter(has_content).count() > 1 {
        return Err(failure(
            "The sandbox's `pod_template` has more than one document",
            "Keep only the Pod in it.",
        ));
    }
    Ok(text.into())
}

/// A task follows its named sandbox's cluster settings as they are now, so that a typo in one can be corrected.
pub fn settings(engine: &Engine, task: &TaskRow) -> Sandbox {
    let own = task.composition.sandbox.clone().unwrap_or_default();
    // A pipeline's step may have settings of its own over those.
    let name = task.composition.sandbox_name.as_ref().filter(|_| task.composition.purpose != Purpose::Step);
    let named = engine.config().ok().and_then(|mut config| config.sandboxes.remove(name?));
    let Some(named) = named.filter(|named| named.is_pod() && named.check().is_ok()) else { return own };
    Sandbox {
        image: named.image.or(own.image),
        context: named.context.or(own.context),
        namespace: named.namespace.or(own.namespace),
        secrets: named.secrets,
        pod_template: named.pod_template,
        memory: named.memory,
        cpus: named.cpus,
        gpu: named.gpu,
        ..own
    }
}

pub(super) fn for_task(engine: &Engine, task: &TaskRow) -> Result<Order, Trouble> {
    Ok(order(engine, &settings(engine, task), &environment::stored::load(&engine.home, task)?)?)
}

async fn pinned(engine: &Engine, sandbox: &Sandbox, user: &Environment) -> Result<Order> {
    let order = order(engine, sandbox, user)?;
    Ok(Order { cluster: order.cluster.pinned().await.map_err(|trouble| trouble.error())?, ..order })
}

/// Fills in the context and the namespace.
pub async fn pin(engine: &Engine, sandbox: &mut Sandbox, user: &Environment) -> Result<()> {
    let Cluster { context, namespace, .. } = pinned(engine, sandbox, user).await?.cluster;
    sandbox.context = Some(context);
    sandbox.namespace = Some(namespace);
    Ok(())
}

/// Refuses what is wrong in the settings. A cluster that is full or away, or wants a new sign-in, only makes tasks wait.
pub async fn vet(engine: &Engine, sandbox: &Sandbox, user: &Environment) -> Result<()> {
    match engine.pods.vet(&order(engine, sandbox, user)?).await {
        Err(Trouble::Fix(error)) => Err(error),
        _ => Ok(()),
    }
}

pub struct Examination {
    pub cluster: Cluster,
    /// What came of starting a pod.
    pub trial: Result<(), Trouble>,
    pub strays: Vec<String>,
}

pub async fn examine(engine: &Engine, sandbox: &Sandbox, user: &Environment) -> Result<Examination> {
    let order = pinned(engine, sandbox, user).await?;
    let strays = engine.pods.strays(&order.cluster).await;
    let trial = engine.pods.try_out(&order).await.and(strays.clone().map(drop));
    Ok(Examination { cluster: order.cluster, trial, strays: strays.unwrap_or_default() })
}
