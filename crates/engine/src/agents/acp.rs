//! Any agent that speaks the Agent Client Protocol. `coppice acp` runs it, and is its terminal.

use std::path::PathBuf;

use coppice_core::{Mode, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cli::*;
use super::menu::{self, Keys, Menu};
use super::profile::Profile;

pub struct Acp;

/// What `coppice acp` is to do.
#[derive(Serialize, Deserialize)]
pub struct Brief {
    pub prompt: String,
    /// For a conversation that the agent cannot resume.
    pub whole_prompt: String,
    pub session: Option<String>,
    pub model: Option<String>,
    pub transcript: PathBuf,
    pub coppice: String,
    /// It ends after one turn, and has nobody to ask for permission.
    pub is_print: bool,
    pub allows_all: bool,
}

impl Cli for Acp {
    fn about(&self) -> About {
        About {
            name: "acp",
            label: "",
            tested: "",
            package: "",
            folder: ("HOME", ""),
            loads_late: false,
            reports_cost: false,
            hides_limit: false,
            to_allow: "allow those tools in the agent's own settings",
            acp: None,
            takes: &[],
            carried: &[],
            rules: &[],
            cannot_fork: Some("the Agent Client Protocol has no stable way to do so"),
        }
    }

    fn invoke(&self, launch: &Launch) -> Result<Invocation> {
        let brief = Brief {
            prompt: launch.prompt.into(),
            whole_prompt: launch.whole_prompt.into(),
            session: match launch.conversation {
                Conversation::Resume(session) => Some(session.into()),
                _ => None,
            },
            model: launch.model.map(str::to_owned),
            transcript: launch.transcript.into(),
            coppice: launch.coppice.into(),
            is_print: launch.mode == Mode::Print,
            allows_all: launch.is_unattended(),
        };
        let file = launch.files.join("acp.json");
        Ok(Invocation {
            wrapper: [launch.coppice, "acp", &file.to_string_lossy(), "--"].map(str::to_owned).into(),
            files: vec![(file, json!(brief).to_string())],
            ..Invocation::default()
        })
    }

    fn guard(&self, _: &Profile) -> Result<Guard> {
        Ok(Guard::Asks)
    }

    fn needs(&self, _: &str, _: &Profile) -> bool {
        false
    }

    fn event(&self, _: &Value) -> Heard {
        Heard::default()
    }

    fn digest(&self, records: &mut dyn Iterator<Item = Value>) -> Digest {
        Digest::of_turns(records)
    }

    fn menu(&self, screen: &str) -> Option<Menu> {
        menu::numbered(screen, Some('❯'), Keys::Number)
    }
}
