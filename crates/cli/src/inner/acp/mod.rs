//! The terminal of an agent that speaks the Agent Client Protocol, which has none of its own.
//!
//! It runs under a holder and behaves as an interactive CLI does: it reports its status, takes pasted messages and
//! shows numbered dialogs. So the engine treats it like any other agent, and it outlives the engine.

mod client;
mod form;
mod keyboard;
mod permission;
mod rpc;
mod screen;

use std::path::PathBuf;

use coppice_api::{Error, Result};
use coppice_core::Speaker;
use coppice_engine::agents::acp::Brief;
use coppice_engine::agents::{Note, PASSED_ON};
use coppice_terminal::Phase;
use serde_json::{Value, json};

use self::client::{Client, note, status};
use self::permission::items;
use crate::App;
use crate::output::{RED, paint};

const VERSION: u32 = 1;

#[derive(clap::Args)]
pub struct Args {
    brief: PathBuf,
    #[arg(last = true, required = true)]
    argv: Vec<String>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    let brief: Brief =
        serde_json::from_value(crate::input::json(&args.brief)?).map_err(coppice_api::wire::malformed)?;
    let outcome = converse(app, &brief, &args.argv).await;
    if let Err(error) = &outcome {
        note(Note { error: Some(error.message.clone()), ..Note::default() }).await;
    }
    outcome
}

async fn converse(app: &App, brief: &Brief, argv: &[String]) -> Result<()> {
    let mut client = Client {
        app,
        brief,
        agent: rpc::Connection::start(argv)?,
        screen: screen::Screen::open(brief.transcript.clone()),
        keys: keyboard::listen(),
        session: Value::Null,
        waiting: Default::default(),
        calls: Default::default(),
        is_in_turn: false,
        is_cancelled: false,
    };
    let is_resumed = open_session(&mut client).await?;
    let mut prompt = if is_resumed { &brief.prompt } else { &brief.whole_prompt }.clone();
    loop {
        let error = take_turn(&mut client, &prompt).await?;
        if brief.is_print {
            return error.map_or(Ok(()), |error| Err(Error::invalid(error, "Resume the task to try again.")));
        }
        prompt = client.next_prompt().await?;
    }
}

fn refused(what: &str) -> impl Fn(Value) -> Error {
    move |error| {
        let hint = "Start the agent by itself once, to sign in and to check its settings.";
        Error::invalid(format!("The agent could not {what}: {}", rpc::describe(&error)), hint)
    }
}

/// True if it has its earlier conversation.
async fn open_session(client: &mut Client<'_>) -> Result<bool> {
    let brief = client.brief;
    let hello = json!({
        "protocolVersion": VERSION,
        "clientInfo": { "name": "coppice", "version": env!("CARGO_PKG_VERSION") },
        "clientCapabilities": { "elicitation": { "form": {} } },
    });
    let hello = client.call("initialize", hello).await?.map_err(refused("start"))?;
    if hello["protocolVersion"] != VERSION {
        let message =
            format!("The agent speaks version {} of the Agent Client Protocol", hello["protocolVersion"]);
        return Err(Error::invalid(message, format!("Use a release of it that speaks version {VERSION}.")));
    }
    let variable = |name: &str| Some(json!({ "name": name, "value": std::env::var(name).ok()? }));
    let env: Vec<_> = PASSED_ON.into_iter().filter_map(variable).collect();
    let server = json!({ "name": "coppice", "command": brief.coppice, "args": ["mcp"], "env": env });
    let cwd = std::env::current_dir().map_err(|cause| Error::storage("find the worktree", cause))?;
    let place = json!({ "cwd": cwd, "mcpServers": [server] });

    let mut opened = None;
    if let Some(session) = &brief.session {
        opened = resume(client, &hello["agentCapabilities"], session, place.clone()).await?;
    }
    let is_resumed = opened.is_some();
    let opened = match opened {
        Some(opened) => opened,
        None => {
            let opened = client.call("session/new", place).await?.map_err(refused("start a conversation"))?;
            client.session = opened["sessionId"].clone();
            opened
        }
    };
    if let Some(model) = &brief.model {
        choose_model(client, &opened, model).await?;
    }
    let session = client.session.as_str().map(str::to_owned);
    note(Note { session, transcript: Some(brief.transcript.display().to_string()), ..Note::default() }).await;
    Ok(is_resumed)
}

async fn resume(
    client: &mut Client<'_>,
    can: &Value,
    session: &str,
    mut place: Value,
) -> Result<Option<Value>> {
    place["sessionId"] = json!(session);
    client.session = json!(session);
    let ways = [
        ("session/resume", can["sessionCapabilities"]["resume"].is_object()),
        ("session/load", can["loadSession"] == true),
    ];
    let mut why = "it cannot resume one".to_owned();
    for (method, _) in ways.into_iter().filter(|(_, is_offered)| *is_offered) {
        match client.call(method, place.clone()).await? {
            Ok(opened) => return Ok(Some(opened)),
            Err(error) => why = rpc::describe(&error),
        }
    }
    client
        .screen
        .add(Speaker::Tool, &format!("The agent starts a new conversation, with the whole prompt: {why}"));
    Ok(None)
}

async fn choose_model(client: &mut Client<'_>, opened: &Value, model: &str) -> Result<()> {
    let session = client.session.clone();
    let (method, params) = match items(&opened["configOptions"]).find(|option| option["category"] == "model")
    {
        Some(option) => (
            "session/set_config_option",
            json!({ "sessionId": session, "configId": option["id"], "value": model }),
        ),
        None => ("session/set_model", json!({ "sessionId": session, "modelId": model })),
    };
    client.call(method, params).await?.map(drop).map_err(refused(&format!("use the model {model}")))
}

/// Returns what the turn failed with, if it failed.
async fn take_turn(client: &mut Client<'_>, prompt: &str) -> Result<Option<String>> {
    client.screen.add(Speaker::User, prompt);
    status(Phase::Working, None, Note::default()).await;
    client.is_in_turn = true;
    client.is_cancelled = false;
    let params = json!({ "sessionId": client.session, "prompt": [{ "type": "text", "text": prompt }] });
    let ended = client.call("session/prompt", params).await;
    client.is_in_turn = false;
    client.calls.clear();
    let reply = client.screen.end_turn();
    let error = match ended? {
        _ if client.is_cancelled => None,
        Err(error) => Some(rpc::describe(&error)),
        Ok(result) => match result["stopReason"].as_str() {
            Some("max_tokens") => Some("It reached its limit of tokens".into()),
            Some("max_turn_requests") => Some("It reached its limit of requests for one turn".into()),
            Some("refusal") => Some("Its model refused to go on".into()),
            Some("cancelled") => Some("It cancelled its own turn".into()),
            _ => None,
        },
    };
    let told = Note { reply, ..Note::default() };
    match &error {
        // The exit says the rest.
        _ if client.brief.is_print => note(told).await,
        Some(error) => {
            screen::print(&format!("{}\n\n", paint(RED, error)));
            status(Phase::Error, Some(error.clone()), told).await;
        }
        None => status(if client.is_cancelled { Phase::Idle } else { Phase::Done }, None, told).await,
    }
    Ok(error)
}
