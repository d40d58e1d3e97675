use coppice_api::calls::ListProjects;
use coppice_api::{Project, Result};
use coppice_core::text;

use crate::App;

/// List the repositories that Coppice has worked in
#[derive(clap::Args)]
pub struct Args {}

pub async fn run(app: &App, _: Args) -> Result<()> {
    let describe = |projects: &Vec<Project>| match projects.is_empty() {
        true => "No projects yet.".into(),
        false => projects.iter().map(|project| text::inert(&project.path) + "\n").collect(),
    };
    app.out.print(&app.client.call_again(ListProjects {}).await?, describe)
}
