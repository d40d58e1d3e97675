//! Every request, with its method name and its reply.
//!
//! A `task` field takes an id, a unique prefix of one, or a task's name, title or branch.

mod compose;
mod create;
mod lenient;
mod look;
mod review;
mod settings;
mod steer;
mod talk;

pub use compose::*;
pub use create::*;
pub use lenient::Strings;
pub use look::*;
pub use review::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use settings::*;
pub use steer::*;
pub use talk::*;
use ts_rs::TS;

use crate::types::*;

pub trait Call: Serialize + DeserializeOwned + TS + 'static {
    const METHOD: &'static str;
    type Reply: Serialize + DeserializeOwned + TS + 'static;
}

/// Applies `$with!` to the table of calls, so that the client, the server's dispatch and the
/// TypeScript types cannot disagree.
#[macro_export]
macro_rules! each_call {
    ($with:ident) => {
        $with! {
            engine_status: GetEngineStatus => EngineStatus,
            engine_stop: StopEngine => (),
            agents: ListAgents => Vec<AgentInfo>,
            set_up_agent: SetUpAgent => (),
            doctor: Doctor => Vec<Finding>,
            projects: ListProjects => Vec<Project>,
            open_project: OpenProject => Project,
            branches: GetBranches => Branches,
            overview: GetOverview => Overview,
            task: GetTask => TaskDetail,
            read: Read => Page,
            changes: GetChanges => Changes,
            patch: GetPatch => Page,
            await_changes: AwaitChanges => Changes,
            blob: GetBlob => String,
            mark_viewed: MarkViewed => (),
            save_comment: SaveComment => Vec<Comment>,
            radar: GetRadar => Radar,
            revert: Revert => Task,
            settings: GetSettings => Settings,
            set_setting: SetSetting => (),
            trust: Trust => (),
            disk_use: GetDiskUse => DiskUse,
            clear_trash: ClearTrash => u64,
            events: GetEvents => Vec<Event>,
            new_task: NewTask => Task,
            preview_plans: PreviewPlans => PlanPreview,
            spawn: Spawn => Spawned,
            judge: Judge => Judged,
            run_pipeline: RunPipeline => PipelineRun,
            resume_pipeline: ResumePipeline => PipelineRun,
            pipeline: GetPipeline => PipelineRun,
            catalog: GetCatalog => Catalog,
            define: Define => (),
            share: Share => Shared,
            file_trust: GetFileTrust => Option<TrustState>,
            sample: StartSample => Project,
            stop: Stop => Vec<Stopped>,
            stop_all: StopAll => Vec<Stopped>,
            resume: Resume => Task,
            finish: Finish => Task,
            close: Close => Task,
            restore: Restore => Task,
            set_limits: SetLimits => (),
            adopt: Adopt => Vec<Task>,
            approve: Approve => Task,
            request_changes: RequestChanges => Message,
            report: Report => Task,
            send: SendMessage => Message,
            deliver: Deliver => Message,
            withdraw: Withdraw => Message,
            converse: Converse => Conversation,
            await_reply: AwaitReply => Conversation,
            ask: Ask => Asked,
            await_answer: AwaitAnswer => Asked,
            answer: Answer => (),
            dismiss: Dismiss => (),
        }
    };
}

macro_rules! implement {
    ($($method:ident: $request:ident => $reply:ty,)+) => {
        $(impl Call for $request {
            const METHOD: &'static str = stringify!($method);
            type Reply = $reply;
        })+
    };
}
each_call!(implement);

/// Whether a request changes nothing, or is as good as never made once its caller has gone.
pub fn only_looks(method: &str) -> bool {
    let looks = "engine_status agents doctor projects branches overview task read changes patch blob radar settings \
        disk_use events preview_plans pipeline catalog file_trust";
    waits(method) || looks.split(' ').any(|known| known == method)
}

/// Whether a request waits for something, and so ends when its caller goes.
pub fn waits(method: &str) -> bool {
    [AwaitAnswer::METHOD, AwaitReply::METHOD, AwaitChanges::METHOD, Judge::METHOD].contains(&method)
}

/// Opens a stream of [`Changed`] lines.
pub const SUBSCRIBE: &str = "subscribe";
/// Takes [`GetTask`]; after its reply the connection carries a holder's frames both ways.
pub const ATTACH: &str = "attach";
/// Like [`ATTACH`], for the human's own shell in the task's worktree, which it starts if need be.
pub const SHELL: &str = "shell";
