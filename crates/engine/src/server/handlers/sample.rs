//! The sample project: a field guide to trees, with one plan for each of its 49 pages.

use coppice_api::Project;
use coppice_api::calls::{NewTask, StartSample, TaskSpec};
use coppice_core::{Result, Role, names};
use coppice_git::Repo;

use crate::agents::SCRIPTED;
use crate::project::Layers;
use crate::store::{ProjectRow, TrustRow};
use crate::tasks::caller::Context;
use crate::tasks::drafting::create_one;
use crate::tasks::view;

const TREES: &str = include_str!("../../../../../examples/field-guide/trees.txt");
const README: &str = include_str!("../../../../../examples/field-guide/README.md");
const TESTS: &str = include_str!("../../../../../examples/field-guide/check-pages.sh");
const PROMPT: &str = "Take the plans in plans/ and set up an agent for each, no more than 5 at a time.";

pub async fn sample(cx: &Context, request: StartSample) -> Result<Project> {
    cx.fresh_config()?;
    let samples = cx.home.data().join("samples");
    let folder = samples.join(names::unique("field-guide", |name| samples.join(name).exists()));
    crate::support::files::write(&folder.join("README.md"), README)?;
    crate::support::files::write(&folder.join("check-pages.sh"), TESTS)?;
    let settings = format!("check = \"sh check-pages.sh\"\ninterview = {}\n", !request.unattended);
    crate::support::files::write(&folder.join(".coppice/project.toml"), settings)?;
    for (index, line) in TREES.lines().enumerate() {
        let question = match index {
            3 => "\nAsk the coordinator: Should I name the plant family too? (Yes / No)\n",
            1 | 7 if !request.unattended => {
                "\nAsk the user: Should heights be in metres or in feet? (Metres / Feet)\n"
            }
            4 if !request.unattended => {
                "\nAsk the user: Should this page warn that acorns are poisonous to horses? (Yes / No)\n"
            }
            _ => "",
        };
        // In the window there is more to look at, so the agents take longer.
        let pace = if request.unattended { 1 } else { 3 + index * 7 % 5 };
        let (name, plan) = plan(index, line, &format!("{question}\nTake {pace} s over it.\n"));
        crate::support::files::write(&folder.join("plans").join(name), &plan)?;
    }
    let project = crate::project::relocate::project_at(
        cx,
        cx.git(move || Repo::create(&folder, "Start the field guide")).await?,
        &samples,
    )
    .await?;

    trust_own_settings(cx, &project).await?;
    let origin = coppice_api::wire::Origin { repo: Some(project.path.clone()), ..cx.origin.clone() };
    let title = Some("Write the field guide (scripted)".into());
    let agent = Some(SCRIPTED.into());
    let spec =
        TaskSpec { prompt: PROMPT.into(), title, agent, role: Some(Role::Coordinator), ..Default::default() };
    create_one(
        &Context { engine: cx.engine.clone(), origin, caller: None, actor: cx.actor },
        NewTask { spec, ..Default::default() },
    )
    .await?;
    Ok(view::project(&project))
}

/// Coppice has just written them itself.
async fn trust_own_settings(cx: &Context, project: &ProjectRow) -> Result<()> {
    let repo = project.repo();
    let tip = cx.git(move || repo.resolve("HEAD")).await?.unwrap_or_default();
    let trust = Layers::read(cx, &cx.fresh_config()?, project, &tip).await?.trust;
    let mut tx = cx.store.write().await?;
    project.put(&mut tx).await?;
    if let Some(trust) = trust {
        TrustRow { project: project.id.clone(), fingerprint: trust.fingerprint, trusted: true }
            .put(&mut tx)
            .await?;
    }
    tx.commit().await
}

/// The file name and the text of the plan for one line of `trees.txt`.
fn plan(index: usize, line: &str, notes: &str) -> (String, String) {
    let mut fields = line.split(" | ");
    let [name, species, leaves, fruit] = std::array::from_fn(|_| fields.next().unwrap_or_default());
    let number = format!("{}.{}", index / 12 + 1, index % 12 + 1);
    let slug = names::slug(name);
    let page = format!("# {name}\n\n*{species}*\n\n- **Leaves:** {leaves}\n- **Fruit:** {fruit}\n");
    (
        format!("{number}-{slug}.md"),
        format!("# {number} {name}\n\nWrite `trees/{slug}.md`:\n\n```markdown\n{page}```\n{notes}"),
    )
}
