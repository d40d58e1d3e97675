use coppice_api::calls::GetCatalog;
use coppice_api::{Catalog, Result};
use coppice_core::text;

use crate::App;
use crate::output::{BOLD, DIM, paint};

/// List the agents, sandboxes and pipelines that you can use. It also lists types, checks and pools
#[derive(clap::Args)]
pub struct Args {}

pub async fn run(app: &App, _: Args) -> Result<()> {
    app.out.print(&app.client.call_again(GetCatalog {}).await?, describe)
}

fn describe(catalog: &Catalog) -> String {
    fn entries<'a, T: ToString + 'a>(named: impl IntoIterator<Item = (&'a String, &'a T)>) -> String {
        named
            .into_iter()
            .map(|(name, about)| format!("\n  {}  {}", text::inert(name), paint(DIM, about.to_string())))
            .collect()
    }
    let names = |names: &[String]| names.iter().map(|name| format!("  {}", text::inert(name))).collect();
    let sections: [(_, String); 6] = [
        ("Agents", names(&catalog.agents)),
        ("Sandboxes", names(&catalog.sandboxes)),
        ("Types", entries(&catalog.types)),
        ("Pipelines", entries(&catalog.pipelines)),
        ("Checks", entries(&catalog.checks)),
        ("Pools", entries(&catalog.pools)),
    ];
    let section = |(title, body): &(&str, String)| {
        format!("{}{}\n", paint(BOLD, title), if body.is_empty() { "  none" } else { body })
    };
    sections.iter().map(section).collect()
}
