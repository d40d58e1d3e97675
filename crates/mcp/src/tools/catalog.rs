use coppice_api::Result;
use coppice_api::calls::ListAgents;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Session, Tool};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Catalog {}

#[derive(Serialize, JsonSchema)]
pub struct Listing {
    agents: Vec<String>,
}

impl Tool for Catalog {
    const NAME: &'static str = "catalog";
    const DESCRIPTION: &'static str = "List the agents that can run on this machine.";
    const EFFECT: Effect = Effect::Reads;
    type Output = Listing;

    async fn call(self, session: &Session) -> Result<Listing> {
        let agents = session.client.call_again(ListAgents {}).await?;
        Ok(Listing {
            agents: agents
                .into_iter()
                .filter(|agent| agent.problem.is_none())
                .map(|agent| agent.name)
                .collect(),
        })
    }
}
