use coppice_api::calls::Share;
use coppice_api::{Result, Shared};

use super::{Effect, Session, Tool};

impl Tool for Share {
    const NAME: &'static str = "share";
    const DESCRIPTION: &'static str =
        "Store text or a file for other tasks. Its id goes in `inputs`, or to `read`.";
    const EFFECT: Effect = Effect::Sets;
    type Output = Shared;

    async fn call(self, session: &Session) -> Result<Shared> {
        session.client.call_again(self).await
    }
}
