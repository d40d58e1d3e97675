use coppice_core::pull_request::Site;
use coppice_core::{Error, Result};
use serde_json::{Value, json};

use super::tool::parse;
use super::{Checks, Failure, Opening, PullRequest, Standing, Tool, comment, line_of, nodes, string};

const FIELDS: &str = "iid state draft conflicts diffHeadSha mergeCommitSha headPipeline { id status project { fullPath } } \
    notes(last: 100) { nodes { id body system resolvable resolved maxAccessLevelOfAuthor author { username } \
        position { filePath newLine } } }";
const WRITERS: [&str; 3] = ["Developer", "Maintainer", "Owner"];

pub(super) fn project(path: &str) -> String {
    format!("projects/{}", path.replace('/', "%2F"))
}

async fn call(tool: &Tool<'_>, site: &Site, start: &[&str], fields: &[(&str, &str)]) -> Result<String> {
    let fields: Vec<_> = fields.iter().map(|(name, value)| format!("--raw-field={name}={value}")).collect();
    tool.api(site, &start.iter().copied().chain(fields.iter().map(String::as_str)).collect::<Vec<_>>()).await
}

async fn id_of(tool: &Tool<'_>, site: &Site) -> Result<Value> {
    Ok(parse(&tool.api(site, &[&project(&site.path)]).await?)?.pop().unwrap_or_default()["id"].take())
}

pub(super) async fn open(tool: &Tool<'_>, opening: &Opening<'_>) -> Result<String> {
    let base = opening.places.base()?;
    let source = opening.places.fork().unwrap_or(base);
    let source_id = id_of(tool, source).await?;
    let branches = [("source_branch", opening.branch), ("target_branch", opening.target)];
    let listing = ["-X", "GET", &format!("{}/merge_requests", project(&base.path))];
    let open = call(tool, base, &listing, &[&branches[..], &[("state", "opened")]].concat()).await?;
    if let Some(own) = parse(&open)?.iter().find(|request| request["source_project_id"] == source_id) {
        return Ok(string(&own["web_url"]));
    }
    let title = format!("{}{}", if opening.is_draft { "Draft: " } else { "" }, opening.title);
    let base_id = if source == base { source_id } else { id_of(tool, base).await? }.to_string();
    let more = [("title", &*title), ("description", opening.description), ("target_project_id", &base_id)];
    let making = ["-X", "POST", &format!("{}/merge_requests", project(&source.path))];
    let made = call(tool, source, &making, &[&branches[..], &more].concat()).await?;
    let address = parse(&made)?.pop().and_then(|request| request["web_url"].as_str().map(str::to_owned));
    address.ok_or_else(|| tool.failure(&made))
}

pub(super) async fn look(tool: &Tool<'_>, site: &Site, numbers: &[u64]) -> Result<Vec<PullRequest>> {
    let numbers: Vec<_> = numbers.iter().map(u64::to_string).collect();
    let query = format!(
        "query {{ project(fullPath: {}) {{ mergeRequests(iids: {}) {{ nodes {{ {FIELDS} }} }} }} }}",
        json!(site.path),
        json!(numbers)
    );
    let found = tool.graphql(site, &query, "project").await?;
    Ok(nodes(&found["mergeRequests"]).filter_map(read).collect())
}

fn read(found: &Value) -> Option<PullRequest> {
    let pipeline = &found["headPipeline"];
    let note = |note: &Value| {
        // Only a thread can be resolved, and a plain comment is not a review.
        let is_review =
            note["resolvable"] == true && WRITERS.iter().any(|role| note["maxAccessLevelOfAuthor"] == *role);
        let place = line_of(&note["position"]["filePath"], &note["position"]["newLine"]);
        comment(note, &note["author"]["username"], place, is_review)
    };
    Some(PullRequest {
        number: found["iid"].as_str()?.parse().ok()?,
        standing: match found["state"].as_str() {
            Some("merged") => Standing::Merged(found["mergeCommitSha"].as_str().map(str::to_owned)),
            Some("closed") => Standing::Closed,
            _ => Standing::Open,
        },
        head: string(&found["diffHeadSha"]),
        is_draft: found["draft"] == true,
        conflicts: found["conflicts"] == true,
        checks: match pipeline["status"].as_str() {
            None | Some("CANCELED" | "SKIPPED") => Checks::None,
            Some("SUCCESS") => Checks::Passed,
            Some("FAILED") => {
                let id = pipeline["id"].as_str()?.rsplit('/').next()?;
                let more =
                    Some(format!("{}/pipelines/{id}", project(pipeline["project"]["fullPath"].as_str()?)));
                Checks::Failed(vec![Failure { about: format!("Pipeline {id} failed."), more }])
            }
            Some(_) => Checks::Running,
        },
        comments: nodes(&found["notes"])
            .filter(|note| note["system"] != true && note["resolved"] != true)
            .filter_map(note)
            .collect(),
        merge_option: "",
    })
}

pub(super) async fn failed_jobs(tool: &Tool<'_>, site: &Site, pipelines: &[Failure]) -> Result<Vec<Failure>> {
    let mut failures = Vec::new();
    for path in pipelines.iter().filter_map(|pipeline| pipeline.more.as_ref()) {
        let project = path.split("/pipelines/").next().unwrap_or_default();
        let jobs =
            parse(&call(tool, site, &["-X", "GET", &format!("{path}/jobs")], &[("scope", "failed")]).await?)?;
        let failure = |job: &Value| Failure {
            about: format!("{} · {}", string(&job["name"]), string(&job["web_url"])),
            more: Some(format!("{project}/jobs/{}/trace", job["id"])),
        };
        failures.extend(jobs.iter().filter(|job| job["allow_failure"] != true).map(failure));
    }
    Ok(failures)
}

pub(super) async fn auto_merge(tool: &Tool<'_>, site: &Site, request: &PullRequest) -> Result<()> {
    let path = format!("{}/merge_requests/{}/merge", project(&site.path), request.number);
    // The second is what GitLab called it before 17.11.
    let fields = [("auto_merge", "true"), ("merge_when_pipeline_succeeds", "true"), ("sha", &request.head)];
    call(tool, site, &["-X", "PUT", &path], &fields).await.map(drop)
}

/// Takes a search as GitHub's is written: `label:bug milestone:"Next week" other words`.
pub(super) async fn issues(tool: &Tool<'_>, site: &Site, search: &str) -> Result<String> {
    if !search.matches('"').count().is_multiple_of(2) {
        return Err(Error::invalid("The search has a quote that is never closed", "Close it."));
    }
    let mut is_quoted = false;
    let terms = search.split(|c: char| {
        is_quoted ^= c == '"';
        c == ' ' && !is_quoted
    });
    let (mut labels, mut milestone, mut words) = (Vec::new(), String::new(), Vec::new());
    for term in terms.map(|term| term.replace('"', "")).filter(|term| !term.is_empty()) {
        match term.split_once(':') {
            Some(("label", name)) => labels.push(name.to_owned()),
            Some(("milestone", name)) => milestone = name.into(),
            _ => words.push(term),
        }
    }
    let (labels, words) = (labels.join(","), words.join(" "));
    let mut fields = vec![
        ("state", "opened"),
        ("per_page", "100"),
        ("labels", &labels),
        ("milestone", &milestone),
        ("search", &words),
    ];
    fields.retain(|(_, value)| !value.is_empty());
    call(tool, site, &["--paginate", "-X", "GET", &format!("{}/issues", project(&site.path))], &fields).await
}
