use coppice_api::calls::{Doctor, GetBugReport};
use coppice_api::{Error, Finding, Level, Result};
use coppice_core::text;

use crate::App;
use crate::output::{DIM, GREEN, RED, YELLOW, paint};

/// Check git, the settings and each agent, and suggest fixes
#[derive(clap::Args)]
pub struct Args {
    /// Print what a bug report needs: versions, settings, task states and the end of the log, with no secrets
    #[arg(long)]
    report: bool,
}

pub async fn run(app: &App, args: Args) -> Result<()> {
    if args.report {
        let report = app.client.call_again(GetBugReport {}).await?;
        return app.out.print(&serde_json::json!({ "text": report }), |_| text::inert(&report));
    }
    let findings = app.client.call_again(Doctor {}).await?;
    app.out.print(&findings, |findings| findings.iter().map(describe).collect())?;
    if let Some(problem) = findings.iter().find(|finding| finding.level == Level::Problem) {
        // The findings are the JSON, so the error goes to standard error alone.
        crate::output::complain(&Error::invalid(&problem.text, problem.fix.as_deref().unwrap_or_default()));
        std::process::exit(1);
    }
    Ok(())
}

fn describe(finding: &Finding) -> String {
    let mark = match finding.level {
        Level::Ok => paint(GREEN, "✓"),
        Level::Warning => paint(YELLOW, "!"),
        Level::Problem => paint(RED, "✗"),
    };
    let fix = finding.fix.as_ref().map(|fix| format!("{:12}{}\n", "", paint(DIM, fix))).unwrap_or_default();
    format!("{mark} {:<9} {}\n{fix}", text::inert(&finding.subject), text::inert(&finding.text))
}
