//! JSON-RPC with an agent, one message a line on its standard input and output.

use std::process::Stdio;

use coppice_api::{Error, Result};
use coppice_core::text;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, Command};
use tokio::sync::{mpsc, watch};

const LONGEST_COMPLAINT: usize = 2000;
const NO_SUCH_METHOD: i32 = -32601;

pub struct Connection {
    program: String,
    child: Child,
    input: Option<ChildStdin>,
    messages: mpsc::UnboundedReceiver<Value>,
    /// The end of its standard error, which is shown only if it dies.
    complaint: watch::Receiver<String>,
    last_id: i64,
}

/// Gives each line to `take`, in the background.
fn read_lines(
    output: Option<impl AsyncRead + Unpin + Send + 'static>,
    mut take: impl FnMut(&[u8]) + Send + 'static,
) {
    let Some(output) = output else { return };
    tokio::spawn(async move {
        let mut lines = BufReader::new(output).split(b'\n');
        while let Ok(Some(line)) = lines.next_segment().await {
            take(&line);
        }
    });
}

impl Connection {
    pub fn start(argv: &[String]) -> Result<Self> {
        let mut command = Command::new(&argv[0]);
        command.args(&argv[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let started = command.kill_on_drop(true).spawn();
        let mut child = started.map_err(|cause| Error::storage(format_args!("run {}", argv[0]), cause))?;
        let (sender, messages) = mpsc::unbounded_channel();
        read_lines(child.stdout.take(), move |line| {
            // Some agents print their logs among the messages.
            if let Ok(message @ Value::Object(_)) = serde_json::from_slice(line) {
                drop(sender.send(message));
            }
        });
        let (sender, complaint) = watch::channel(String::new());
        read_lines(child.stderr.take(), move |line| {
            sender.send_modify(|kept| {
                *kept = text::tail(&format!("{kept}\n{}", String::from_utf8_lossy(line)), LONGEST_COMPLAINT)
                    .into();
            });
        });
        Ok(Self {
            program: argv[0].clone(),
            input: child.stdin.take(),
            child,
            messages,
            complaint,
            last_id: 0,
        })
    }

    /// An agent that has died is noticed by whoever waits for its next message.
    async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        if let Some(input) = &mut self.input {
            let _ = input.write_all(format!("{message}\n").as_bytes()).await;
        }
    }

    /// Returns the id that its reply will have.
    pub async fn request(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params })).await;
        self.last_id
    }

    pub async fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params })).await;
    }

    /// With no `result`, the reply says that the method is unknown.
    pub async fn reply(&mut self, id: &Value, result: Option<Value>) {
        self.send(match result {
            Some(result) => json!({ "id": id, "result": result }),
            None => json!({ "id": id, "error": { "code": NO_SUCH_METHOD, "message": "Method not found" } }),
        })
        .await;
    }

    pub async fn next(&mut self) -> Result<Value> {
        match self.messages.recv().await {
            Some(message) => Ok(message),
            None => Err(self.death().await),
        }
    }

    /// Waits until the agent has ended.
    pub async fn death(&mut self) -> Error {
        let status =
            self.child.wait().await.map_or_else(|cause| cause.to_string(), |status| status.to_string());
        // A program that it started may keep its standard error open.
        let drained = async { while self.complaint.changed().await.is_ok() {} };
        let _ = tokio::time::timeout(std::time::Duration::from_secs(1), drained).await;
        Error::invalid(
            format!("{} ended ({status}){}", self.program, *self.complaint.borrow()),
            "Check that its `command` speaks the Agent Client Protocol, and that you are signed in to it.",
        )
    }
}

/// The words of a JSON-RPC error.
pub fn describe(error: &Value) -> String {
    let data = &error["data"];
    let details = data.as_str().or(data["details"].as_str()).or(data["message"].as_str());
    let message = error["message"].as_str().unwrap_or("It failed");
    match details.filter(|details| !message.contains(details)) {
        Some(details) => format!("{message}: {details}"),
        None => message.into(),
    }
}
