//! Where a request came from: which of the user's checkouts, and which package inside it.

use std::path::{Path, PathBuf};

use coppice_core::Result;

use super::Drafter;

/// A folder that has one of these is a package of its own.
const MANIFESTS: &str = "package.json deno.json Cargo.toml pyproject.toml setup.py requirements.txt go.mod Gemfile composer.json \
    pom.xml build.gradle build.gradle.kts mix.exs pubspec.yaml Package.swift Makefile";

impl Drafter<'_> {
    /// Has the tasks work in the package that the request came from. With a command that was typed there,
    /// they work in that very folder, unless it is where their `plans` are.
    pub async fn work_where_asked(&mut self, has_command: bool, plans: &[String]) -> Result<()> {
        let asked = self.cx.folder().ok().and_then(|folder| folder.canonicalize().ok());
        let inside = asked.as_ref().and_then(|folder| folder.strip_prefix(&self.checkout).ok());
        let Some(inside) = inside.filter(|inside| self.cx.caller.is_none() && *inside != Path::new(""))
        else {
            return Ok(());
        };
        let holds = |plan: &String| {
            let plan = Path::new(plan).canonicalize().unwrap_or_default();
            asked.as_deref() == if plan.is_dir() { Some(&plan) } else { plan.parent() }
        };
        let is_chosen = has_command && !plans.iter().any(holds);
        let repo = self.project.repo();
        let tip = self.start.tip.clone();
        let inside = PathBuf::from(inside);
        let find = move || {
            for folder in inside.ancestors().filter_map(Path::to_str).filter(|folder| !folder.is_empty()) {
                let Some(names) = repo.names_in(&tip, folder)? else { continue };
                let is_package =
                    MANIFESTS.split_whitespace().any(|manifest| names.iter().any(|name| name == manifest));
                if is_package || (is_chosen && Path::new(folder) == inside) {
                    return Ok(Some(folder.to_owned()));
                }
            }
            Ok(None)
        };
        self.place.folder = self.cx.git(find).await?;
        Ok(())
    }
}
