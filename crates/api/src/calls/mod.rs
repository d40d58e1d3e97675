//! Every request, with its method name, its reply and who may make it.
//!
//! A `task` field takes an id, a unique prefix of one, or a task's name, title or branch.

mod compose;
mod create;
mod devices;
mod lenient;
mod look;
mod review;
mod rule;
mod settings;
mod steer;
mod talk;

pub use compose::*;
use coppice_core::task::Action;
pub use create::*;
pub use devices::*;
pub use lenient::Strings;
pub use look::*;
pub use review::*;
pub use rule::Rule;
use rule::{action, anyone, human, supervisors};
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
            engine_status: GetEngineStatus => EngineStatus, anyone().looks();
            engine_stop: StopEngine => (), human("stop the engine");
            agents: ListAgents => Vec<AgentInfo>, anyone().looks();
            set_up_agent: SetUpAgent => (), human("set up an agent");
            doctor: Doctor => Vec<Finding>, human("run the doctor").looks();
            bug_report: GetBugReport => String, human("gather a bug report").looks();
            projects: ListProjects => Vec<Project>, human("list projects").looks();
            open_project: OpenProject => Project, human("open a project");
            branches: GetBranches => Branches, anyone().looks();
            overview: GetOverview => Overview, anyone().looks().in_sandbox();
            task: GetTask => TaskDetail, anyone().looks().in_sandbox();
            read: Read => Page, anyone().looks().in_sandbox();
            transcript: GetTranscript => Vec<Turn>, anyone().looks();
            changes: GetChanges => Changes, anyone().looks();
            patch: GetPatch => Page, anyone().looks();
            await_changes: AwaitChanges => Changes, anyone().waits();
            blob: GetBlob => String, anyone().looks();
            mark_viewed: MarkViewed => (), human("review");
            save_comment: SaveComment => Vec<Comment>, human("review");
            resolve_comment: ResolveComment => (), human("review");
            attachment: GetAttachment => String, human("review").looks();
            start_server: StartServer => Server, human("try a task's work").waits();
            stop_server: StopServer => (), human("try a task's work");
            open_editor: OpenEditor => (), human("open an editor");
            devices: ListDevices => Devices, human("list the paired devices").looks();
            pair_device: PairDevice => Pairing, human("pair a device");
            check_device: CheckDevice => Device, human("serve the window").looks();
            revoke_device: RevokeDevice => (), human("revoke a device");
            radar: GetRadar => Radar, anyone().looks();
            revert: Revert => Task, action(Action::Revert, "revert");
            // An agent's `env` may hold keys.
            settings: GetSettings => Settings, human("read the settings, or trust what they ask").looks();
            set_setting: SetSetting => (), human("change the settings");
            inspect: Inspect => Inspection, human("try a project's commands").waits();
            trust: Trust => (), human("trust a repository's commands");
            disk_use: GetDiskUse => DiskUse, human("measure disk use").looks();
            clear_trash: ClearTrash => u64, human("clear the trash");
            events: GetEvents => Vec<Event>, anyone().looks().in_sandbox();
            log: GetLog => Vec<LogEntry>, anyone().looks();
            new_task: NewTask => Task, supervisors("start tasks").in_sandbox();
            preview_plans: PreviewPlans => PlanPreview, anyone().looks();
            spawn: Spawn => Spawned, supervisors("start tasks").in_sandbox();
            judge: Judge => Judged, supervisors("start tasks").waits().in_sandbox();
            run_pipeline: RunPipeline => PipelineRun, supervisors("start tasks").in_sandbox();
            resume_pipeline: ResumePipeline => PipelineRun, supervisors("resume a pipeline").in_sandbox();
            pipeline: GetPipeline => PipelineRun, anyone().looks().in_sandbox();
            catalog: GetCatalog => Catalog, anyone().looks().in_sandbox();
            define: Define => (), supervisors("define types or pipelines").in_sandbox();
            share: Share => Shared, anyone().in_sandbox();
            file_trust: GetFileTrust => Option<TrustState>, human("look at what a file asks for").looks();
            sample: StartSample => Project, human("start the sample");
            stop: Stop => Vec<Stopped>, action(Action::Stop, "stop tasks").in_sandbox();
            stop_all: StopAll => Vec<Stopped>, human("stop everything");
            resume: Resume => Task, action(Action::Resume, "resume tasks").in_sandbox();
            edit: EditTask => Task, action(Action::Edit, "edit tasks").in_sandbox();
            redo: Redo => Task, human("redo a task");
            finish: Finish => Task, action(Action::Finish, "finish another task");
            close: Close => Task, action(Action::Close, "close a task");
            restore: Restore => Task, action(Action::Restore, "restore a task");
            set_limits: SetLimits => (), action(Action::Prioritize, "change limits").in_sandbox();
            adopt: Adopt => Vec<Task>, supervisors("adopt a batch").in_sandbox();
            approve: Approve => Task, action(Action::Approve, "approve");
            approve_all: ApproveAll => Approved, action(Action::Approve, "approve");
            look_again: LookAgain => (), anyone().looks().in_sandbox();
            request_changes: RequestChanges => Message, action(Action::RequestChanges, "request changes");
            report: Report => Task, action(Action::Report, "report").in_sandbox();
            send: SendMessage => Message, action(Action::Send, "send messages").in_sandbox();
            deliver: Deliver => Message, human("vouch for a delivery");
            withdraw: Withdraw => Message, human("withdraw a message");
            converse: Converse => Conversation, supervisors("start a conversation").in_sandbox();
            await_reply: AwaitReply => Conversation, anyone().waits().in_sandbox();
            ask: Ask => Asked, action(Action::Ask, "ask").in_sandbox();
            await_answer: AwaitAnswer => Asked, action(Action::Ask, "wait for an answer").waits().in_sandbox();
            answer: Answer => Answered, human("answer the inbox");
            grants: ListGrants => Vec<Grant>, human("list what is allowed").looks();
            withdraw_grant: WithdrawGrant => Vec<Grant>, human("withdraw what is allowed");
            accept_recommended: AcceptRecommended => Vec<i64>, human("answer the inbox");
            decisions: ListDecisions => Vec<Decision>, anyone().looks().in_sandbox();
            save_decision: SaveDecision => Vec<Decision>, human("change the project's decisions");
            dismiss: Dismiss => (), human("dismiss an inbox item");
        }
    };
}

macro_rules! implement {
    ($($method:ident: $request:ident => $reply:ty, $rule:expr;)+) => {
        $(impl Call for $request {
            const METHOD: &'static str = stringify!($method);
            type Reply = $reply;
        })+

        /// `None` for a method that this version does not know.
        pub fn rule(method: &str) -> Option<Rule> {
            match method {
                $($request::METHOD => Some($rule),)+
                SUBSCRIBE => Some(anyone().waits().in_sandbox()),
                // Typing in a terminal can answer a permission dialog.
                ATTACH | SHELL => Some(human("attach to a terminal").waits()),
                _ => None,
            }
        }
    };
}
each_call!(implement);

/// Opens a stream of [`Changed`] lines.
pub const SUBSCRIBE: &str = "subscribe";
/// Takes [`GetTask`]; after its reply the connection carries a holder's frames both ways.
pub const ATTACH: &str = "attach";
/// Like [`ATTACH`], for the human's own shell in the task's worktree, which it starts if need be.
pub const SHELL: &str = "shell";
