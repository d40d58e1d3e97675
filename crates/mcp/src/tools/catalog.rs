use coppice_api::Result;
use coppice_api::calls::GetCatalog;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Session, Tool};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Catalog {}

impl Tool for Catalog {
    const NAME: &'static str = "catalog";
    const DESCRIPTION: &'static str = "List the agents, sandboxes, types, pipelines, checks and pools.";
    const EFFECT: Effect = Effect::Reads;
    type Output = coppice_api::Catalog;

    async fn call(self, session: &Session) -> Result<Self::Output> {
        session.client.call_again(GetCatalog {}).await
    }
}
