//! The protocol side. rmcp changes often, so only this file and `http` know it.

use std::sync::Arc;
use std::sync::atomic::AtomicI64;

use coppice_api::calls::GetTask;
use coppice_api::{Client, Error, Result, dispatch_rules, env};
use coppice_core::Role;
use coppice_terminal::Holder;
use coppice_terminal::protocol::Request;
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, ServiceExt};

use crate::tools::{self, Audience, Effect, Session};

const FOR_COORDINATORS: &str = "Coppice runs coding agents, each in its own git worktree.";
const PROMPT: &str = "dispatch";
const FOR_WORKERS: &str =
    "You are a Coppice task. Call `report` when you have finished, and `ask` if you need a decision.";

#[derive(Clone)]
pub struct Server {
    session: Session,
    audience: Audience,
}

impl Server {
    pub async fn new(mut client: Client) -> Result<Self> {
        client.origin.automated = true;
        let audience = match std::env::var(env::TASK).ok() {
            Some(_) if client.origin.token.is_none() => {
                return Err(Error::invalid(
                    "This task's token did not reach `coppice mcp`",
                    "Have the agent pass COPPICE_TOKEN on to its MCP servers.",
                ));
            }
            Some(task) => match client.call_again(GetTask { task }).await?.task.role {
                Role::Worker => Audience::Worker,
                Role::Coordinator => Audience::Coordinator,
            },
            None => Audience::Outside,
        };
        Ok(Self { session: Session { client, cursor: Arc::new(AtomicI64::new(0)) }, audience })
    }

    pub fn forgetful(mut self) -> Self {
        self.session.cursor = Arc::default();
        self
    }
}

/// With `task_only`, offers no tools unless it was started inside a task.
pub async fn serve_stdio(client: Client, task_only: bool) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!("The MCP connection failed: {cause}"), "Run `coppice mcp` from an MCP client.")
    };
    let mut server = Server::new(client).await?;
    if task_only && server.audience == Audience::Outside {
        server.audience = Audience::Nobody;
    }
    let running = server.serve(rmcp::transport::stdio()).await.map_err(|cause| failed(&cause))?;
    running.waiting().await.map(drop).map_err(|cause| failed(&cause))
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let config = ServerConfig::new(ServerCapabilities::builder().enable_prompts().enable_tools().build())
            .with_server_info(Implementation::new("coppice", env!("CARGO_PKG_VERSION")));
        match self.audience {
            Audience::Nobody => config,
            Audience::Worker => config.with_instructions(FOR_WORKERS),
            // A coordinator task has the rules in its prompt.
            Audience::Coordinator => config.with_instructions(FOR_COORDINATORS),
            Audience::Outside => config.with_instructions(format!("{FOR_COORDINATORS} {}", dispatch_rules())),
        }
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let request = PromptArgument::new("request").with_description("What you want done");
        let prompt = Prompt::new(
            PROMPT,
            Some("Divide a request among agents, and supervise them"),
            Some(vec![request]),
        );
        Ok(ListPromptsResult::with_all_items(
            self.audience.supervises().then_some(prompt).into_iter().collect(),
        ))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        if request.name != PROMPT || !self.audience.supervises() {
            return Err(ErrorData::invalid_params(format!("You have no prompt `{}`.", request.name), None));
        }
        let asked = request.arguments.as_ref().and_then(|arguments| arguments.get("request")?.as_str());
        let text = format!(
            "{}{}",
            dispatch_rules(),
            asked.map(|asked| format!("\n\nThe request:\n\n{asked}")).unwrap_or_default()
        );
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(rmcp::model::Role::User, text)]).into())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        // A start-up hook may be holding the agent's first turn until it has these.
        if let Some(holder) = Holder::own() {
            let _ = holder.ask(Request::Latch { open: true }).await;
        }
        let describe = |tool: tools::Entry| {
            let mut annotations = ToolAnnotations::new()
                .read_only(tool.effect == Effect::Reads)
                .destructive(tool.moves_agents)
                .open_world(tool.moves_agents);
            // The hint is false when absent, and means nothing for a tool that only reads.
            if tool.effect == Effect::Sets {
                annotations = annotations.idempotent(true);
            }
            Tool::new(tool.name, tool.description, (tool.input)())
                .with_raw_output_schema(Arc::new((tool.output)()))
                .with_annotations(annotations)
        };
        Ok(ListToolsResult::with_all_items(tools::offered(self.audience).map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::offered(self.audience).find(|tool| tool.name == request.name) else {
            let names: Vec<_> = tools::offered(self.audience).map(|tool| tool.name).collect();
            return Err(ErrorData::invalid_params(
                format!("You have no tool `{}`. Yours are: {}.", request.name, names.join(", ")),
                None,
            ));
        };
        let outcome = tokio::select! {
            outcome = (tool.call)(self.session.clone(), request.arguments.unwrap_or_default().into()) => outcome,
            () = context.ct.cancelled() => return Err(ErrorData::internal_error("The call was cancelled", None)),
        };
        let result = outcome.map_or_else(
            |error| CallToolResult::error(vec![ContentBlock::text(error.sentence())]),
            CallToolResult::structured,
        );
        Ok(result.into())
    }
}
