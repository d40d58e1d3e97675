//! The sample project's agent. It follows a script instead of a model, and otherwise does what
//! a real one does: it runs in a terminal, reports its status, edits files and calls MCP tools.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use coppice_api::{Error, Result};
use coppice_core::text;
use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::output::{BLUE, BOLD, DIM, GREEN, YELLOW, paint};

/// Slow enough to watch.
const PACE: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
pub struct Args {
    prompt: PathBuf,
}

struct Tools(RunningService<RoleClient, ()>);

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("The scripted agent failed: {cause}"), "It knows only the sample's plans.")
}

pub async fn run(args: Args) -> Result<()> {
    status("working");
    println!(
        "{} {}\n",
        paint(YELLOW.bold(), "Scripted agent."),
        paint(DIM, "It has no model, and only follows a script.")
    );
    let prompt = std::fs::read_to_string(args.prompt).map_err(failed)?;
    let mut server = tokio::process::Command::new(coppice_api::start::program()?);
    server.arg("mcp");
    let tools = Tools(().serve(TokioChildProcess::new(server).map_err(failed)?).await.map_err(failed)?);
    let is_coordinator =
        tools.0.list_all_tools().await.map_err(failed)?.iter().any(|tool| tool.name == "spawn");
    if !is_coordinator && std::env::var(coppice_api::env::PHASE).is_ok_and(|phase| phase == "interview") {
        return interview(&tools, &prompt).await;
    }
    let page = if is_coordinator {
        coordinate(&tools, &prompt).await.map(|()| None)?
    } else {
        Some(work(&tools, &prompt).await?)
    };

    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    loop {
        print!("\n{} ", paint(BLUE, "❯"));
        status("done");
        let Some(line) = lines.next_line().await.map_err(failed)? else { return Ok(()) };
        status("working");
        match &page {
            Some(page) if line.starts_with("Message from") => {
                let before = std::fs::read_to_string(page).map_err(failed)?;
                write(page, &format!("{before}\n> {}\n", line.trim())).await?;
                tools.call("report", json!({ "summary": "Quoted your message in the page, which is all that a script can do." })).await?;
            }
            _ => println!("A script cannot understand “{}”. A real agent would.", text::one_line(&line, 60)),
        }
    }
}

async fn coordinate(tools: &Tools, prompt: &str) -> Result<()> {
    if tools.call("status", json!({})).await?["tasks"] == json!([]) {
        let limit =
            prompt.split("no more than ").nth(1).and_then(|rest| rest.split(' ').next()?.parse::<u32>().ok());
        let started = tools.call("spawn", json!({ "plans": ["plans"], "max_parallel": limit })).await?;
        println!("  Queued {} tasks.", started["count"]);
    }
    loop {
        let news = tools.call("wait", json!({})).await?;
        for task in news["changed"].as_array().into_iter().flatten() {
            println!("  {} is now in state {}.", task["title"], task["state"]);
            if task["asks_you"].is_string() {
                tools.call("send", json!({ "id": task["id"], "text": "No" })).await?;
            }
        }
        if news["all_finished"] == true && news["more"] == false {
            return tools
                .call("report", json!({ "summary": format!("Every task has finished: {}", news["counts"]) }))
                .await
                .map(drop);
        }
    }
}

/// The question that follows `lead` in the plan, and its options.
fn question<'a>(prompt: &'a str, lead: &str) -> Option<(&'a str, Vec<&'a str>)> {
    let (question, options) = prompt.split_once(lead)?.1.split_once(')')?.0.split_once(" (")?;
    Some((question, options.split(" / ").collect()))
}

async fn interview(tools: &Tools, prompt: &str) -> Result<()> {
    step("Read the plan").await;
    if let Some((question, labels)) = question(prompt, "Ask the user: ") {
        let options: Vec<_> = labels.iter().map(|label| json!({ "label": label, "description": format!("The page will say “{label}”."), "recommended": *label == labels[0] })).collect();
        tools.call("ask", json!({ "questions": [{ "question": question, "options": options }] })).await?;
    }
    tools.call("report", json!({})).await.map(drop)
}

/// Copies the plan's code block to the file that the plan names. Returns that file.
async fn work(tools: &Tools, prompt: &str) -> Result<PathBuf> {
    let between = |start: &str, end: &str| Some(prompt.split_once(start)?.1.split_once(end)?.0);
    let named = between("Write `trees/", "`").filter(|name| !name.contains('/'));
    let page = Path::new("trees")
        .join(named.map_or_else(|| format!("note-{}.md", std::process::id()), str::to_owned));
    let mut content = between("```markdown\n", "```")
        .unwrap_or("The scripted agent found no page in its prompt.\n")
        .to_owned();
    step("Read the plan").await;
    for second in 1..between("Take ", " s over it").and_then(|seconds| seconds.parse().ok()).unwrap_or(1) {
        println!("  {}", paint(DIM, format!("Pretending to think ({second} s)")));
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    for (lead, to) in [("Ask the user: ", "human"), ("Ask the coordinator: ", "parent")] {
        let Some((question, options)) = question(prompt, lead) else { continue };
        let request = json!({ "question": question, "options": options, "to": to });
        let told = [format!("{question}”\nThe answer: "), format!("{question}\n  Answer: ")]
            .iter()
            .find_map(|start| between(start, "\n"));
        let mut answer = json!(told);
        while answer.is_null() {
            answer = tools.call("ask", request.clone()).await?["answer"].take();
        }
        content += &format!("\n> {question} {}\n", answer.as_str().unwrap_or_default());
    }
    if let Some(species) = content.lines().find(|line| line.starts_with('*')) {
        write(
            &Path::new("tests").join(page.file_name().unwrap_or_default()).with_extension("txt"),
            &format!("{species}\n"),
        )
        .await?;
    }
    write(&page, &content).await?;
    tools
        .call("report", json!({ "summary": format!("Wrote `{}` as the plan gives it.", page.display()) }))
        .await?;
    Ok(page)
}

async fn write(page: &Path, content: &str) -> Result<()> {
    step(&format!("Write {}", page.display())).await;
    std::fs::create_dir_all(page.parent().unwrap_or(page))
        .and_then(|()| std::fs::write(page, content))
        .map_err(failed)?;
    content.lines().for_each(|line| println!("  {}", paint(GREEN, format!("+ {line}"))));
    tokio::time::sleep(PACE).await;
    Ok(())
}

async fn step(what: &str) {
    println!("{} {}", paint(BLUE, "●"), paint(BOLD, what));
    tokio::time::sleep(PACE).await;
}

fn status(state: &str) {
    print!("\x1b]7501;state={state}\x1b\\");
    let _ = std::io::stdout().flush();
}

impl Tools {
    async fn call(&self, tool: &'static str, arguments: Value) -> Result<Value> {
        println!(
            "{} {} {}",
            paint(BLUE, "●"),
            paint(BOLD, tool),
            paint(DIM, text::one_line(&arguments.to_string(), 100))
        );
        let request = CallToolRequestParams::new(tool)
            .with_arguments(arguments.as_object().cloned().unwrap_or_default());
        let result = self.0.call_tool(request).await.map_err(failed)?;
        result.structured_content.ok_or_else(|| failed(json!(result.content)))
    }
}
