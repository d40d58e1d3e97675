//! One file for each tool. A tool is its arguments' type.

mod ask;
mod catalog;
mod define;
mod edit;
mod judge;
mod read;
mod report;
mod run_pipeline;
mod send;
mod set_limits;
mod share;
mod spawn;
mod status;
mod stop;
mod wait;

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicI64;

use coppice_api::calls::{GetTask, Strings};
use coppice_api::{Client, Error, Overview, Result, Task, env};
use coppice_core::TaskId;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// Under the shortest time that any agent CLI gives a call.
const LONGEST_WAIT_S: u32 = 50;

#[derive(Clone)]
pub struct Session {
    pub client: Client,
    /// The last event that `wait` returned, for a caller that gives no cursor.
    pub cursor: Arc<AtomicI64>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Worker,
    Coordinator,
    /// An MCP client that is not a task.
    Outside,
    Nobody,
}

impl Audience {
    pub fn supervises(self) -> bool {
        matches!(self, Self::Coordinator | Self::Outside)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    /// Doing it twice is doing it once.
    Sets,
    Acts,
}

trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const EFFECT: Effect;
    /// It sets agents to work, or ends them, and they may do anything. A client must ask its user first.
    const MOVES_AGENTS: bool = false;
    type Output: Serialize + JsonSchema;

    fn call(self, session: &Session) -> impl Future<Output = Result<Self::Output>> + Send;
}

type Pending = Pin<Box<dyn Future<Output = Result<Value>> + Send>>;

pub struct Entry {
    pub name: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    pub moves_agents: bool,
    pub input: fn() -> Map<String, Value>,
    pub output: fn() -> Map<String, Value>,
    pub call: fn(Session, Value) -> Pending,
}

pub fn offered(audience: Audience) -> impl Iterator<Item = Entry> {
    let supervises = audience.supervises();
    let is_task = matches!(audience, Audience::Coordinator | Audience::Worker);
    let all = [
        (supervises, entry::<spawn::Spawn>()),
        (supervises, entry::<wait::Wait>()),
        (supervises, entry::<status::Status>()),
        (supervises || is_task, entry::<read::Read>()),
        (supervises, entry::<send::SendTo>()),
        (supervises, entry::<stop::Stop>()),
        (supervises, entry::<edit::Edit>()),
        (supervises, entry::<set_limits::SetLimits>()),
        (supervises, entry::<judge::Judge>()),
        (supervises, entry::<run_pipeline::RunPipeline>()),
        (supervises || is_task, entry::<catalog::Catalog>()),
        (supervises, entry::<coppice_api::calls::Define>()),
        (supervises || is_task, entry::<coppice_api::calls::Share>()),
        (is_task, entry::<report::Report>()),
        (is_task, entry::<ask::Ask>()),
    ];
    all.into_iter().filter_map(|(is_offered, entry)| is_offered.then_some(entry))
}

fn entry<T: Tool>() -> Entry {
    Entry {
        name: T::NAME,
        description: T::DESCRIPTION,
        effect: T::EFFECT,
        moves_agents: T::MOVES_AGENTS,
        input: || schema::<T>(SchemaSettings::draft07().with_transform(RecursiveTransform(plain_input))),
        output: || {
            schema::<T::Output>(
                SchemaSettings::draft07().for_serialize().with_transform(RecursiveTransform(plain_output)),
            )
        },
        call: |session, arguments| {
            Box::pin(async move {
                let wrong = |cause| {
                    Error::invalid(
                        format!("The arguments do not fit `{}`: {cause}", T::NAME),
                        "Correct them and call it again.",
                    )
                };
                let output = serde_json::from_value::<T>(arguments).map_err(wrong)?.call(&session).await?;
                serde_json::to_value(output).map_err(coppice_api::wire::malformed)
            })
        },
    }
}

fn schema<T: JsonSchema>(settings: SchemaSettings) -> Map<String, Value> {
    let settings = settings.with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>().ensure_object().clone();
    schema.retain(|key, _| key != "title" && key != "description");
    schema.entry("properties").or_insert(Value::Object(Map::new()));
    schema
}

/// The list is in every request to the model, and some model APIs refuse unions with null.
fn plain_input(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|key, _| !matches!(key.as_str(), "format" | "default" | "minimum"));
    schema.retain(|key, value| key != "additionalProperties" || *value != true);
    if let Some(Value::String(words)) = schema.get_mut("description") {
        *words = words.replace('\n', " ");
    }
    if let Some(Value::Array(types)) = schema.get("type") {
        schema.insert("type".into(), types.first().cloned().unwrap_or_default());
    }
    if let Some(Value::Array(words)) = schema.get_mut("enum") {
        words.retain(|word| !word.is_null());
    }
}

fn plain_output(schema: &mut Schema) {
    let is_kept = |key: &str| matches!(key, "type" | "properties" | "items" | "anyOf");
    schema.as_object_mut().into_iter().for_each(|schema| schema.retain(|key, _| is_kept(key)));
}

/// With a key, a call whose reply was lost to an engine restart is safe to repeat.
fn repeatable(key: Option<String>) -> Option<String> {
    key.or_else(|| Some(uuid::Uuid::new_v4().to_string()))
}

/// Which of the caller's tasks a call is about.
struct Selection(Vec<String>);

impl Selection {
    /// `names` are tasks or batches. None means all but the caller itself.
    async fn of(session: &Session, overview: &Overview, names: Strings) -> Result<Self> {
        let mut ids = Vec::new();
        for name in names.0 {
            let is_id = overview.batches.iter().any(|batch| batch.id.0 == name)
                || overview.tasks.iter().any(|task| task.id.0 == name);
            ids.push(if is_id {
                name
            } else {
                session.client.call_again(GetTask { task: name }).await?.task.id.0
            });
        }
        Ok(Self(ids))
    }

    fn tasks<'a>(&self, overview: &'a Overview) -> Vec<&'a Task> {
        let own = std::env::var(env::TASK).ok().map(TaskId);
        let wanted = |task: &&Task| match self.0.is_empty() {
            true => Some(&task.id) != own.as_ref(),
            false => {
                self.0.contains(&task.id.0)
                    || task.batch.as_ref().is_some_and(|batch| self.0.contains(&batch.0))
            }
        };
        overview.tasks.iter().filter(wanted).collect()
    }
}
