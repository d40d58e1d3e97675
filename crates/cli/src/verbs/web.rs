use coppice_api::calls::{ListDevices, PairDevice, RevokeDevice};
use coppice_api::{Devices, Error, Result};
use coppice_core::text;

use crate::{App, web};

/// Use Coppice in a browser. It serves the window on this machine, or to your phone through a tunnel
#[derive(clap::Args)]
#[command(after_help = "Examples:
  coppice web                            Serve, and print a link that signs a browser in
  coppice config web_hosts box.example   Allow the name of your tunnel")]
pub struct Args {
    /// The port on loopback; 0 picks a free one
    #[arg(long, default_value_t = 7420, value_name = "N")]
    port: u16,
    /// List the paired devices, and serve nothing
    #[arg(long, conflicts_with_all = ["port", "revoke"])]
    devices: bool,
    /// Sign a device out for good, and serve nothing
    #[arg(long, value_name = "ID", conflicts_with = "port")]
    revoke: Option<i64>,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    if args.devices {
        return app.out.print(&app.client.call_again(ListDevices {}).await?, describe);
    }
    if let Some(id) = args.revoke {
        app.client.call(RevokeDevice { id }).await?;
        return app.out.print(&RevokeDevice { id }, |_| "Revoked.".into());
    }
    if app.client.link.is_some() {
        let hint = "Run it on that machine, and forward its port, as with `ssh -L 7420:127.0.0.1:7420`.";
        return Err(Error::invalid("`coppice web` serves only the machine that it runs on", hint));
    }
    // The engine refuses anyone but the human, and that must come before a port is taken.
    app.client.call_again(ListDevices {}).await?;
    let server = web::Server::bind(app.client.clone(), args.port).await?;
    let key = app.client.call(PairDevice { name: "Link from coppice web".into() }).await?.key;
    let url = format!("http://127.0.0.1:{}/#{key}", server.port);
    app.out.line(&serde_json::json!({ "url": url }), || {
        format!(
            "Open this within an hour: {url}\nWhoever has that link can act as you. Pair a phone under Devices in Settings. Ctrl-C stops serving."
        )
    });
    server.serve().await
}

fn describe(Devices { devices, .. }: &Devices) -> String {
    if devices.is_empty() {
        return "No device is paired. `coppice web` prints a link for one.".into();
    }
    let line = |device: &coppice_api::Device| {
        let seen = device.last_seen_at.and_then(|at| jiff::Timestamp::from_millisecond(at).ok()).map(|at| {
            format!(
                "last seen {}",
                at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M")
            )
        });
        format!(
            "{:>3}  {}, {}",
            device.id,
            text::inert(&device.name),
            seen.as_deref().unwrap_or("never used")
        )
    };
    devices.iter().map(line).collect::<Vec<_>>().join("\n")
}
