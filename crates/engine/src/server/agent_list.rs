//! The agents that a caller could start, and what is wrong with any that it could not.

use std::sync::Arc;

use coppice_api::AgentInfo;
use coppice_core::Result;

use crate::agents::{self, Agent};
use crate::project::own_settings;
use crate::tasks::caller::Context;

pub async fn list(cx: &Context) -> Result<Vec<AgentInfo>> {
    let config = cx.fresh_config()?;
    let environment = cx.environment(None).await.map(Arc::new);
    // The request may come from no repository at all.
    let own = cx.project().await.ok().and_then(|project| own_settings(&config, &project).agent);
    let usual = own.filter(|name| !name.is_empty()).unwrap_or(config.default_agent.clone());
    let mut listed = Vec::new();
    for name in agents::names(&config) {
        let default = name == usual;
        let mut info = AgentInfo {
            name: name.into(),
            label: name.into(),
            mode: Default::default(),
            default,
            path: None,
            problem: None,
        };
        let agent = Agent::named(name, &config, &cx.program);
        match environment.clone().and_then(|environment| Ok(agent?.within(&environment))) {
            Ok(agent) => {
                let folder = cx.folder().unwrap_or_default();
                info.path =
                    agent.locate(&[&folder]).await.ok().map(|found| found.program.display().to_string());
                info.problem = agent.ready(&[&folder]).await.err();
                info.label = agent.label();
                info.mode = agent.mode;
            }
            Err(error) => info.problem = Some(error),
        }
        if info.path.is_some() || default || !agents::is_optional(name, &config) {
            listed.push(info);
        }
    }
    Ok(listed)
}
