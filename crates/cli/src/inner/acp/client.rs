//! Serves what an agent asks and tells while one of Coppice's requests is open.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use coppice_api::Result;
use coppice_core::questions::Question;
use coppice_core::{Speaker, text};
use coppice_engine::agents::acp::Brief;
use coppice_engine::agents::{Heard, Note, QUESTIONS_FILED, questions_in};
use coppice_terminal::Phase;
use serde_json::{Map, Value, json};
use tokio::sync::mpsc::UnboundedReceiver;

use super::form;
use super::keyboard::Key;
use super::permission::{self, Offer};
use super::rpc::Connection;
use super::screen::{Screen, print};
use crate::App;
use crate::inner::tell;
use crate::output::{YELLOW, paint};

/// A digit that comes this soon after a dialog was meant for the draft.
const DEAF: Duration = Duration::from_millis(300);

pub struct Client<'a> {
    pub app: &'a App,
    pub brief: &'a Brief,
    pub agent: Connection,
    pub screen: Screen,
    pub keys: UnboundedReceiver<Key>,
    pub session: Value,
    /// The prompts that were sent while it was at work.
    pub waiting: VecDeque<String>,
    /// All that is known of each tool call in this turn. A request for permission may give only its id.
    pub calls: HashMap<String, Value>,
    /// Outside a turn, an agent only repeats its history.
    pub is_in_turn: bool,
    pub is_cancelled: bool,
}

pub async fn status(phase: Phase, message: Option<String>, note: Note) {
    tell(Heard { phase: Some((phase, message)), note, ..Heard::default() }).await;
}

pub async fn note(note: Note) {
    tell(Heard { note, ..Heard::default() }).await;
}

impl Client<'_> {
    /// The inner error is the agent's own. The outer means that it has ended.
    pub async fn call(&mut self, method: &str, params: Value) -> Result<Result<Value, Value>> {
        let id = self.agent.request(method, params).await;
        loop {
            tokio::select! {
                message = self.agent.next() => {
                    let mut message = message?;
                    if message["id"] == id && message.get("method").is_none() {
                        let error = message["error"].take();
                        return Ok(if error.is_null() { Ok(message["result"].take()) } else { Err(error) });
                    }
                    self.serve(&message).await?;
                }
                Some(key) = self.keys.recv() => match key {
                    Key::Interrupt if self.is_in_turn => self.cancel().await,
                    key => self.waiting.extend(self.screen.edit(key)),
                },
            }
        }
    }

    pub async fn next_prompt(&mut self) -> Result<String> {
        loop {
            if let Some(prompt) = self.waiting.pop_front() {
                print("\r\x1b[K");
                return Ok(prompt);
            }
            self.screen.draw_draft();
            tokio::select! {
                message = self.agent.next() => self.serve(&message?).await?,
                Some(key) = self.keys.recv() => self.waiting.extend(self.screen.edit(key)),
            }
        }
    }

    async fn cancel(&mut self) {
        self.is_cancelled = true;
        self.agent.notify("session/cancel", json!({ "sessionId": self.session })).await;
    }

    async fn serve(&mut self, message: &Value) -> Result<()> {
        let params = &message["params"];
        let is_heard = self.is_in_turn && !self.is_cancelled;
        let result = match message["method"].as_str() {
            Some("session/request_permission") if is_heard => Some(self.permit(params).await?),
            Some("session/request_permission") => Some(permission::outcome(None)),
            Some("elicitation/create") if is_heard => Some(self.fill_in(params).await?),
            Some("elicitation/create") => Some(json!({ "action": "cancel" })),
            Some("session/update") => {
                self.show(&params["update"]).await;
                None
            }
            Some(_) => None,
            None => return Ok(()),
        };
        if let Some(id) = message.get("id") {
            self.agent.reply(id, result).await;
        }
        Ok(())
    }

    async fn show(&mut self, update: &Value) {
        match update["sessionUpdate"].as_str().unwrap_or_default() {
            "usage_update" if update["cost"]["currency"] == "USD" => {
                note(Note { total_cost_usd: update["cost"]["amount"].as_f64(), ..Note::default() }).await;
            }
            _ if !self.is_in_turn => {}
            "agent_message_chunk" => {
                self.screen.add_words(update["content"]["text"].as_str().unwrap_or_default())
            }
            "tool_call" | "tool_call_update" => {
                let (call, was_running) = self.learn(update);
                if has_begun(&call) && !was_running {
                    self.screen.add(Speaker::Tool, &permission::title(&call));
                }
            }
            _ => {}
        }
    }

    /// Returns the whole call, and whether it had begun before this update.
    fn learn(&mut self, update: &Value) -> (Value, bool) {
        let call = self.calls.entry(update["toolCallId"].to_string()).or_insert_with(|| json!({}));
        let had_begun = has_begun(call);
        for (key, value) in update.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            call[key] = value.clone();
        }
        (call.clone(), had_begun)
    }

    async fn permit(&mut self, params: &Value) -> Result<Value> {
        let (call, _) = self.learn(&params["toolCall"]);
        let offers = permission::offers(&params["options"]);
        let once = offers.first().filter(|offer| offer.label == "Yes");
        let questions = questions_in(&call["rawInput"]);
        // Qwen Code asks its questions in this way. Another tool's input may have a list of that name too.
        if !questions.is_empty() && call["rawInput"].as_object().is_some_and(is_only_questions) {
            let filed = vec![QUESTIONS_FILED.to_owned(); questions.len()];
            let answers = self.ask(questions).await?.unwrap_or(filed);
            let mut reply = permission::outcome(once.filter(|_| !self.is_cancelled));
            reply["answers"] =
                answers.into_iter().enumerate().map(|(index, answer)| (index.to_string(), answer)).collect();
            return Ok(reply);
        }
        if once.is_some() && (self.brief.allows_all || permission::is_for_own_tool(&params["options"])) {
            return Ok(permission::outcome(once));
        }
        let request = permission::request(&call);
        if self.brief.is_print {
            note(Note { refused: Some(request.message), ..Note::default() }).await;
            return Ok(permission::outcome(offers.last()));
        }
        self.screen.end_words();
        print(&format!(
            "{}\n{}\n\n",
            paint(YELLOW, &request.message),
            text::inert(&text::ends(&request.content, 4000))
        ));
        for (index, offer) in offers.iter().enumerate() {
            print(&format!("{} {}. {}\n", if index == 0 { '❯' } else { ' ' }, index + 1, offer.label));
        }
        status(
            Phase::Permission,
            Some(request.message.clone()),
            Note { request: Some(request), ..Note::default() },
        )
        .await;
        let chosen = self.choose(&offers).await?;
        print(&format!(
            "\x1b[{}A\x1b[J{}\n\n",
            offers.len(),
            paint(YELLOW, chosen.map_or("No", |offer| &offer.label))
        ));
        status(Phase::Working, None, Note::default()).await;
        // A refusal ends the turn, so that the agent does not look for another way round.
        if chosen.is_none_or(|offer| offer.is_refusal) {
            self.cancel().await;
        }
        Ok(permission::outcome(chosen))
    }

    async fn choose<'o>(&mut self, offers: &'o [Offer]) -> Result<Option<&'o Offer>> {
        let shown = Instant::now();
        loop {
            let key = tokio::select! {
                death = self.agent.death() => return Err(death),
                Some(key) = self.keys.recv() => key,
            };
            match key {
                Key::Interrupt => return Ok(None),
                key if shown.elapsed() < DEAF => self.waiting.extend(self.screen.edit(key)),
                Key::Typed(digit) => {
                    if let Some(offer) =
                        digit.parse::<usize>().ok().and_then(|number| offers.get(number.checked_sub(1)?))
                    {
                        return Ok(Some(offer));
                    }
                }
                _ => {}
            }
        }
    }

    async fn fill_in(&mut self, params: &Value) -> Result<Value> {
        let fields = form::fields(params);
        let questions: Vec<_> = fields.iter().map(|field| field.question.clone()).collect();
        let answers = if questions.is_empty() { None } else { self.ask(questions).await? };
        Ok(answers.map_or(json!({ "action": "cancel" }), |answers| form::reply(&fields, &answers)))
    }

    /// `None` in an interview, or if the turn was cancelled instead.
    async fn ask(&mut self, questions: Vec<Question>) -> Result<Option<Vec<String>>> {
        questions.iter().for_each(|question| self.screen.add(Speaker::Agent, &question.question));
        print(&format!("{}\n\n", paint(YELLOW, "Answer in the inbox.")));
        let mut asking = std::pin::pin!(crate::asking::answers(self.app, questions));
        let answers = loop {
            tokio::select! {
                answers = &mut asking => break answers,
                death = self.agent.death() => return Err(death),
                Some(key) = self.keys.recv() => match key {
                    Key::Interrupt => break Err(coppice_api::Error::invalid("It was interrupted", "")),
                    key => self.waiting.extend(self.screen.edit(key)),
                },
            }
        };
        match answers {
            Ok(answers) => {
                answers.iter().flatten().for_each(|answer| self.screen.add(Speaker::User, answer));
                Ok(answers)
            }
            Err(error) => {
                print(&format!("{}\n\n", paint(YELLOW, error.message)));
                self.cancel().await;
                Ok(None)
            }
        }
    }
}

/// Until then, its title may be only the tool's name.
fn has_begun(call: &Value) -> bool {
    call["status"].as_str().is_some_and(|status| status != "pending")
}

fn is_only_questions(input: &Map<String, Value>) -> bool {
    input.keys().all(|key| key == "questions" || key == "metadata")
}
