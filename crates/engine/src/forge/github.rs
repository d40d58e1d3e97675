use coppice_core::pull_request::Site;
use coppice_core::{Error, ErrorCode, Result};
use serde_json::{Value, json};

use super::{Checks, Failure, Opening, PullRequest, Standing, Tool, comment, line_of, nodes, string};

/// GitHub's search gives no more.
const MOST_FOUND: usize = 1000;
const MOST_LISTED: &str = "10001";
const FIELDS: &str = "fragment Fields on PullRequest { number state isDraft mergeable headRefOid mergeCommit { oid } \
    comments(last: 50) { nodes { id body author { login } } } \
    reviews(last: 30) { nodes { id body state author { login } authorCanPushToRepository \
        comments(first: 100) { nodes { id body path line originalLine } } } } \
    commits(last: 1) { nodes { commit { statusCheckRollup { contexts(first: 100) { nodes { \
        ... on CheckRun { name status conclusion title detailsUrl databaseId } \
        ... on StatusContext { context state description targetUrl } } } } } } } }";

pub(super) async fn open(tool: &Tool<'_>, opening: &Opening<'_>) -> Result<String> {
    let owner = opening.places.fork().map(|fork| format!("{}:", fork.owner())).unwrap_or_default();
    let options = [
        format!("--head={owner}{}", opening.branch),
        format!("--base={}", opening.target),
        format!("--title={}", opening.title),
        format!("--body={}", opening.description),
    ];
    let arguments = ["pr", "create"]
        .into_iter()
        .chain(options.iter().map(String::as_str))
        .chain(opening.is_draft.then_some("--draft"));
    let output = tool.output(&arguments.collect::<Vec<_>>()).await?;
    // If there is one already, gh fails and gives its address.
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let address = said.split_whitespace().find(|word| word.starts_with("http") && word.contains("/pull/"));
    address.map(str::to_owned).ok_or_else(|| tool.failure(&said))
}

pub(super) async fn look(tool: &Tool<'_>, site: &Site, numbers: &[u64]) -> Result<Vec<PullRequest>> {
    let (owner, name) = site.path.split_once('/').unwrap_or_default();
    let each: String = numbers
        .iter()
        .map(|number| format!(" p{number}: pullRequest(number: {number}) {{ ...Fields }}"))
        .collect();
    let query = format!(
        "query {{ repository(owner: {}, name: {}) {{ squashMergeAllowed mergeCommitAllowed{each} }} }} {FIELDS}",
        json!(owner),
        json!(name)
    );
    let repository = tool.graphql(site, &query, "repository").await?;
    let allowed = [("squashMergeAllowed", "--squash"), ("mergeCommitAllowed", "--merge")];
    let merge_option =
        allowed.into_iter().find(|(key, _)| repository[key] == true).map_or("--rebase", |(_, option)| option);
    let read = |number: &u64| {
        let found = Some(&repository[format!("p{number}")]).filter(|found| found.is_object())?;
        Some(PullRequest {
            number: *number,
            standing: match found["state"].as_str() {
                Some("MERGED") => Standing::Merged(found["mergeCommit"]["oid"].as_str().map(str::to_owned)),
                Some("CLOSED") => Standing::Closed,
                _ => Standing::Open,
            },
            head: string(&found["headRefOid"]),
            is_draft: found["isDraft"] == true,
            conflicts: found["mergeable"] == "CONFLICTING",
            checks: checks(site, &found["commits"]["nodes"][0]["commit"]["statusCheckRollup"]["contexts"]),
            comments: comments(found),
            merge_option,
        })
    };
    Ok(numbers.iter().filter_map(read).collect())
}

fn checks(site: &Site, contexts: &Value) -> Checks {
    let outcome = |check: &Value| string(check.get("conclusion").unwrap_or(&check["state"]));
    let failure = |check: &Value| {
        let about = ["name", "context", "title", "description", "detailsUrl", "targetUrl"]
            .iter()
            .filter_map(|key| check[key].as_str());
        let job =
            check["databaseId"].as_u64().filter(|_| string(&check["detailsUrl"]).contains("/actions/runs/"));
        Failure {
            about: about.collect::<Vec<_>>().join(" · "),
            more: job.map(|job| format!("repos/{}/actions/jobs/{job}/logs", site.path)),
        }
    };
    let has_failed = |check: &&Value| {
        ["FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"].contains(&outcome(check).as_str())
    };
    let failures: Vec<_> = nodes(contexts).filter(has_failed).map(failure).collect();
    // A status that waits for a person may stay pending for days, so only a check that runs holds a failure back.
    match nodes(contexts).next() {
        None => Checks::None,
        _ if nodes(contexts).any(|check| check["status"] == "QUEUED" || check["status"] == "IN_PROGRESS") => {
            Checks::Running
        }
        _ if !failures.is_empty() => Checks::Failed(failures),
        _ if nodes(contexts).any(|check| ["", "PENDING", "EXPECTED"].contains(&outcome(check).as_str())) => {
            Checks::Running
        }
        _ => Checks::Passed,
    }
}

fn comments(request: &Value) -> Vec<super::Comment> {
    let mut found: Vec<_> = nodes(&request["comments"])
        .filter_map(|node| comment(node, &node["author"]["login"], None, false))
        .collect();
    for review in nodes(&request["reviews"])
        .filter(|review| review["state"] != "PENDING" && review["state"] != "DISMISSED")
    {
        let author = &review["author"]["login"];
        let is_writer = review["authorCanPushToRepository"] == true;
        // The words of an approval ask for nothing.
        found.extend(comment(review, author, None, is_writer).filter(|_| review["state"] != "APPROVED"));
        for node in nodes(&review["comments"]) {
            let line = if node["line"].is_null() { &node["originalLine"] } else { &node["line"] };
            found.extend(comment(node, author, line_of(&node["path"], line), is_writer));
        }
    }
    found
}

pub(super) async fn auto_merge(tool: &Tool<'_>, site: &Site, request: &PullRequest) -> Result<()> {
    let repository = format!("--repo={}/{}", site.host, site.path);
    let head = format!("--match-head-commit={}", request.head);
    tool.run(&[
        "pr",
        "merge",
        &request.number.to_string(),
        &repository,
        "--auto",
        request.merge_option,
        &head,
    ])
    .await
    .map(drop)
}

pub(super) async fn issues(tool: &Tool<'_>, search: &str) -> Result<String> {
    let option = format!("--search={search}");
    let arguments = [
        "issue",
        "list",
        "--state=open",
        "--limit",
        MOST_LISTED,
        "--json=number,title,body,state,url,labels",
    ];
    let found = tool
        .run(&arguments.into_iter().chain((!search.is_empty()).then_some(&*option)).collect::<Vec<_>>())
        .await?;
    if !search.is_empty() && super::tool::parse(&found)?.len() >= MOST_FOUND {
        let message = "The search finds 1,000 issues or more, which is GitHub's limit";
        return Err(Error::new(ErrorCode::LimitExceeded, message, "Narrow it with a label or a milestone."));
    }
    Ok(found)
}
