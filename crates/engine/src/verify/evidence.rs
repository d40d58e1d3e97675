//! Runs a submission's new tests on the old code, and the old tests on its code.
//!
//! A failure counts only if the tests pass on the base and on the submission as they are. Otherwise it could be
//! anything's fault.

use coppice_core::evidence::{Evidence, is_build_failure};
use coppice_core::{ErrorCode, NewTests, Occasion, OldTests, Result};
use coppice_git::Take;

use super::check;
use super::freeze::Problem;
use super::mixes::{self, Mixes};
use crate::jobs::Job;
use crate::jobs::command::Ran;
use crate::store::SubmissionRow;
use crate::workspace::Scratch;

pub(super) async fn gather(job: &Job<'_>, submission: &SubmissionRow) -> Result<Result<Evidence, Problem>> {
    let settings = &job.task.settings;
    let mut evidence = Evidence {
        new_tests: NewTests::Unknown,
        old_tests: OldTests::Unknown,
        command: settings.test.clone().or(settings.check.clone()),
        note: None,
        new_tests_run: None,
        old_tests_run: None,
    };
    match Box::pin(fill_in(job, submission, &mut evidence)).await {
        Ok(Some(problem)) => return Ok(Err(problem)),
        Ok(None) => {}
        Err(error) if error.code == ErrorCode::Storage || job.control.is_stopped() => return Err(error),
        Err(error) => evidence.note = Some(error.sentence()),
    }
    Ok(Ok(evidence))
}

async fn fill_in(
    job: &Job<'_>,
    submission: &SubmissionRow,
    evidence: &mut Evidence,
) -> Result<Option<Problem>> {
    let settings = &job.task.settings;
    let repo = job.project.repo();
    let (base, head, patterns) =
        (submission.base.clone(), submission.head.clone(), settings.test_paths.clone());
    let mixes = job.git(move || mixes::sort(&repo, &base, &head, patterns.as_deref())).await?;
    let Mixes { adds_tests, has_tests_in_new_code, drops_tested_code, touches_tests, rewrites_tests, .. } =
        mixes;
    if !adds_tests {
        evidence.new_tests = if has_tests_in_new_code { NewTests::DoNotBuild } else { NewTests::None };
    }
    if drops_tested_code {
        evidence.note = Some("It deletes or moves a source file that had tests inside.".into());
    } else if !rewrites_tests {
        evidence.old_tests = OldTests::Unchanged;
    }
    if !adds_tests && !touches_tests {
        return Ok(None);
    }
    let Some(command) = evidence.command.clone() else {
        evidence.note = Some("The project has no test command and no check.".into());
        return Ok(None);
    };
    let within = job.task.place.check_folder().filter(|_| settings.test.is_none());
    let runs = Runs { scratch: Scratch::for_check(job).await?, command: &command, within };
    if let Some(failure) = runs.failure(&submission.head).await? {
        let is_wrong =
            failure.cannot_run() && runs.failure(&submission.base).await?.is_some_and(|ran| ran.cannot_run());
        evidence.note = Some(format!("`{command}` fails on the submission itself."));
        return Ok(is_wrong.then(|| check::cannot_run("test", &failure)));
    }

    if adds_tests {
        let (commit, ran) =
            runs.mix(&submission.base, &submission.head, mixes.new_tests, Occasion::NewTests).await?;
        evidence.new_tests_run = ran.result.verification;
        match runs.doubt(&ran, &submission.base).await? {
            Some(doubt) => evidence.note = Some(doubt),
            None if ran.result.passed && !has_tests_in_new_code => {
                evidence.new_tests = NewTests::PassWithoutChange
            }
            None if ran.result.passed || !runs.builds(&commit, &ran, settings.build.as_deref()).await? => {
                evidence.new_tests = NewTests::DoNotBuild
            }
            None => evidence.new_tests = NewTests::FailWithoutChange,
        }
    }
    if touches_tests {
        let (_, ran) =
            runs.mix(&submission.head, &submission.base, mixes.old_tests, Occasion::OldTests).await?;
        evidence.old_tests_run = ran.result.verification;
        match runs.doubt(&ran, &submission.base).await? {
            Some(doubt) => evidence.note = Some(doubt),
            None if !ran.result.passed => evidence.old_tests = OldTests::Fail,
            None if rewrites_tests && !drops_tested_code => evidence.old_tests = OldTests::Pass,
            None => {}
        }
    }
    Ok(None)
}

struct Runs<'a> {
    scratch: Scratch<'a>,
    command: &'a str,
    within: Option<&'a str>,
}

impl Runs<'_> {
    async fn run(&self, commit: &str, command: &str, occasion: Occasion) -> Result<Ran> {
        Box::pin(self.scratch.check(commit, command, self.within, occasion)).await
    }

    /// The run, if the tests fail on this commit as it is.
    async fn failure(&self, commit: &str) -> Result<Option<Ran>> {
        if self.scratch.has_passed(commit, self.command, self.within).await? {
            return Ok(None);
        }
        Ok(Some(self.run(commit, self.command, Occasion::Baseline).await?).filter(|ran| !ran.result.passed))
    }

    /// Runs the tests on `commit` with some paths from `other`. Returns that mix too.
    async fn mix(
        &self,
        commit: &str,
        other: &str,
        paths: Vec<(String, Take)>,
        occasion: Occasion,
    ) -> Result<(String, Ran)> {
        let (commit, other) = (commit.to_owned(), other.to_owned());
        let mixed = self.scratch.git(move |repo, _| repo.mix(&commit, &other, &paths)).await?;
        let ran = self.run(&mixed, self.command, occasion).await?;
        Ok((mixed, ran))
    }

    /// Why a failure proves nothing, if it does not.
    async fn doubt(&self, ran: &Ran, base: &str) -> Result<Option<String>> {
        Ok(if ran.result.passed {
            None
        } else if ran.is_setup {
            Some("Setup failed on the mix of old and new files.".into())
        } else if ran.exit_code.is_none() {
            Some("The tests were killed, or ran out of time.".into())
        } else {
            self.failure(base).await?.map(|_| format!("`{}` failed before this task too.", self.command))
        })
    }

    async fn builds(&self, commit: &str, tests: &Ran, build: Option<&str>) -> Result<bool> {
        match build {
            Some(build) => Ok(self.run(commit, build, Occasion::Baseline).await?.result.passed),
            None => Ok(!is_build_failure(&tests.log)),
        }
    }
}
