//! GitHub and GitLab. Coppice holds no token of its own: it runs the user's `gh` or `glab`.

mod github;
mod gitlab;
mod tool;

use std::collections::HashMap;
use std::path::Path;

use coppice_api::ProjectSettings;
use coppice_core::backlog::issues::{SEARCH, is_address};
use coppice_core::pull_request::Site;
use coppice_core::{Error, Forge, Result, text};
use coppice_git::Remote;
use serde_json::Value;
pub use tool::Tool;

use crate::environment::Environment;

const MOST_LOGS: usize = 5;
const LONGEST_LOG: usize = 6000;

/// Where a project's branches are pushed, and where its pull requests and issues are.
pub struct Places {
    pub forge: Forge,
    pushed: Option<Site>,
    /// With a fork, the repository that it is a fork of.
    base: Option<Site>,
}

impl Places {
    pub fn of(remotes: &[Remote], settings: &ProjectSettings) -> Self {
        let site = |name: &str| Site::of_remote(&remotes.iter().find(|remote| remote.name == name)?.address);
        let pushed = site(settings.remote.as_deref().unwrap_or("origin"));
        let base = site("upstream").or(site("origin")).or(pushed.clone());
        let is_gitlab = base.as_ref().is_some_and(|site| site.host.contains("gitlab"));
        Self {
            forge: settings.forge.unwrap_or(if is_gitlab { Forge::Gitlab } else { Forge::Github }),
            pushed,
            base,
        }
    }

    fn fork(&self) -> Option<&Site> {
        self.pushed
            .as_ref()
            .filter(|pushed| self.base.as_ref().is_some_and(|base| !base.is_same_repository(pushed)))
    }

    fn base(&self) -> Result<&Site> {
        let hint = "Add one called origin, or name another with `coppice config project.remote NAME`.";
        self.base.as_ref().ok_or_else(|| Error::invalid("The repository has no remote on GitLab", hint))
    }
}

pub struct Opening<'a> {
    pub places: &'a Places,
    pub branch: &'a str,
    pub target: &'a str,
    pub title: &'a str,
    pub description: &'a str,
    pub is_draft: bool,
}

pub struct PullRequest {
    pub number: u64,
    pub standing: Standing,
    pub head: String,
    pub is_draft: bool,
    pub conflicts: bool,
    pub checks: Checks,
    pub comments: Vec<Comment>,
    /// The first way to merge that the repository allows, as `gh` calls it.
    merge_option: &'static str,
}

pub enum Standing {
    Open,
    /// With the commit on the target, if the forge names one.
    Merged(Option<String>),
    Closed,
}

pub enum Checks {
    None,
    Running,
    Passed,
    /// All have ended.
    Failed(Vec<Failure>),
}

pub struct Failure {
    /// Its name, and what the forge says of it.
    about: String,
    /// The path in the API that has more: a job's log on GitHub, and a pipeline on GitLab.
    more: Option<String>,
}

pub struct Comment {
    pub id: String,
    pub author: String,
    pub text: String,
    /// A file and a line.
    pub place: Option<String>,
    /// It is part of a review, by someone who may push.
    pub is_writers_review: bool,
}

impl Tool<'_> {
    /// Returns its address, even if it was open already.
    pub async fn open(&self, opening: &Opening<'_>) -> Result<String> {
        let opened = match self.forge {
            Forge::Github => github::open(self, opening).await,
            Forge::Gitlab => gitlab::open(self, opening).await,
        };
        opened.map_err(|error| {
            let message = format!(
                "{} was pushed, but its pull request could not be opened. {}",
                opening.branch, error.message
            );
            Error::new(error.code, message, "Fix that, then approve again.")
        })
    }

    pub async fn look(&self, site: &Site, numbers: &[u64]) -> Result<HashMap<u64, PullRequest>> {
        let mut found = Vec::new();
        // Neither gives more than a hundred at once.
        for numbers in numbers.chunks(100) {
            found.extend(match self.forge {
                Forge::Github => github::look(self, site, numbers).await?,
                Forge::Gitlab => gitlab::look(self, site, numbers).await?,
            });
        }
        Ok(found.into_iter().map(|request| (request.number, request)).collect())
    }

    /// What failed, with the ends of the logs that can be had.
    pub async fn failures(&self, site: &Site, checks: &Checks) -> Result<String> {
        let Checks::Failed(failures) = checks else { return Ok(String::new()) };
        let jobs = if self.forge == Forge::Gitlab {
            gitlab::failed_jobs(self, site, failures).await?
        } else {
            Vec::new()
        };
        let mut parts = Vec::new();
        for (index, failure) in (if jobs.is_empty() { failures } else { &jobs }).iter().enumerate() {
            parts.push(failure.about.clone());
            if let Some(path) = failure
                .more
                .as_ref()
                .filter(|path| index < MOST_LOGS && (path.ends_with("/logs") || path.ends_with("/trace")))
            {
                parts.push(self.api(site, &[path]).await.map_or_else(
                    |error| format!("Its log could not be had. {}", error.message),
                    |log| excerpt(&log),
                ));
            }
        }
        Ok(parts.join("\n\n"))
    }

    pub async fn auto_merge(&self, site: &Site, request: &PullRequest) -> Result<()> {
        match self.forge {
            Forge::Github => github::auto_merge(self, site, request).await,
            Forge::Gitlab => gitlab::auto_merge(self, site, request).await,
        }
    }
}

/// The end of a log, without its colours and times, and without the clean-up that follows the last error.
fn excerpt(log: &str) -> String {
    let end = log
        .rfind("##[error]")
        .map_or(log.len(), |at| log[at..].find('\n').map_or(log.len(), |length| at + length));
    let plain = anstream::adapter::strip_str(text::tail(&log[..end], 4 * LONGEST_LOG)).to_string();
    let is_time = |word: &str| word.len() > 20 && word.starts_with("20") && word.ends_with('Z');
    let lines = plain
        .lines()
        .map(|line| line.split_once(' ').filter(|(first, _)| is_time(first)).map_or(line, |(_, rest)| rest));
    text::tail(&lines.collect::<Vec<_>>().join("\n"), LONGEST_LOG).into()
}

/// Whether a source of plans is a search of issues, or one issue's address.
pub fn names_issues(source: &str) -> bool {
    source.starts_with(SEARCH) || is_address(source)
}

pub async fn issues(
    environment: &Environment,
    root: &Path,
    remotes: &[Remote],
    settings: &ProjectSettings,
    source: &str,
) -> Result<Vec<Value>> {
    let places = Places::of(remotes, settings);
    let found = match (source.strip_prefix(SEARCH), Site::of_page(source)) {
        (Some(search), _) => {
            let tool = Tool::find(places.forge, environment, root)?;
            match places.forge {
                Forge::Github => github::issues(&tool, search.trim()).await?,
                Forge::Gitlab => gitlab::issues(&tool, places.base()?, search.trim()).await?,
            }
        }
        (None, Some((forge, site, number))) => {
            let repository = if forge == Forge::Gitlab {
                gitlab::project(&site.path)
            } else {
                format!("repos/{}", site.path)
            };
            Tool::find(forge, environment, root)?
                .api(&site, &[&format!("{repository}/issues/{number}")])
                .await?
        }
        (None, None) => String::new(),
    };
    tool::parse(&found)
}

fn nodes(connection: &Value) -> impl Iterator<Item = &Value> {
    connection["nodes"].as_array().into_iter().flatten()
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

/// `None` if it says nothing.
fn comment(node: &Value, author: &Value, place: Option<String>, is_writers_review: bool) -> Option<Comment> {
    let text = Some(string(&node["body"])).filter(|text| !text.trim().is_empty())?;
    Some(Comment {
        id: string(&node["id"]),
        author: author.as_str().unwrap_or("Someone").into(),
        text,
        place,
        is_writers_review,
    })
}

fn line_of(path: &Value, line: &Value) -> Option<String> {
    Some(format!("{}{}", path.as_str()?, line.as_u64().map(|line| format!(":{line}")).unwrap_or_default()))
}
