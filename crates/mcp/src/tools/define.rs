use coppice_api::Result;
use coppice_api::calls::Define;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Effect, Session, Tool};

#[derive(Serialize, JsonSchema)]
pub struct Defined {
    name: String,
}

impl Tool for Define {
    const NAME: &'static str = "define";
    const DESCRIPTION: &'static str = "Save a type or a pipeline under a name, for this project.";
    const EFFECT: Effect = Effect::Sets;
    type Output = Defined;

    async fn call(self, session: &Session) -> Result<Defined> {
        let name = self.name.clone();
        session.client.call_again(self).await.map(|()| Defined { name })
    }
}
