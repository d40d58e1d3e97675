use coppice_api::Result;

use crate::App;

/// Carry the API over standard input and output. Another machine's --host runs this
#[derive(clap::Args)]
pub struct Args {}

pub async fn run(app: &App, _: Args) -> Result<()> {
    coppice_api::bridge::serve(app.client.clone()).await
}
