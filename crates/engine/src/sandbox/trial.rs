//! Starts a container, to see whether its image has what a task will need.

use std::path::Path;

use coppice_core::sandbox::Sandbox;
use coppice_core::{Error, Result};

use super::programs::{self, CHOOSER};
use super::{Confined, container, failure};
use crate::engine::Engine;
use crate::support::random_id;

/// Prints the name of each program that does not run. `$1` is the script that stands for `coppice` inside.
const SURVEY: &str = r#"git --version >/dev/null 2>&1 || echo git
command -v timeout >/dev/null || echo timeout
/bin/sh -c "$1" coppice --version >/dev/null 2>&1 || echo coppice"#;

/// What the sandbox's image lacks, if it has one. It is an error if no container starts.
pub async fn lacking(engine: &Engine, sandbox: &Sandbox, search_path: Option<&str>) -> Result<Option<Error>> {
    let Some(image) = &sandbox.image else { return Ok(None) };
    let confined = Confined {
        sandbox,
        name: format!("coppice-trial-{}", random_id(8)),
        mounts: programs::hosts_copy(engine)?.into_iter().collect(),
        cwd: Path::new("/"),
        has_terminal: false,
        is_kept: false,
    };
    let argv =
        super::command(confined, search_path, ["-c", SURVEY, "trial", CHOOSER].map(str::to_owned).into())
            .await?;
    let arguments: Vec<_> = argv[1..].iter().map(String::as_str).collect();
    let said = container::ask(Path::new(&argv[0]), &arguments).await.map_err(|why| {
        let hint = format!("Fix it until `{} run --rm {image} /bin/sh -c :` succeeds.", argv[0]);
        failure(format!("A container of `{image}` did not start: {why}"), hint)
    })?;
    let missing: Vec<_> = said.split_whitespace().collect();
    let hint =
        "Commits need git and timeout, and an agent's tools need coppice. The Containerfile adds them.";
    Ok((!missing.is_empty()).then(|| failure(format!("`{image}` cannot run {}", missing.join(", ")), hint)))
}
