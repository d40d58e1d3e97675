//! Gives the profiles to the real `sandbox-exec`. Only a Mac has one, so elsewhere there are no tests here.

#![cfg(test)]
#![cfg(target_os = "macos")]

use std::fs;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;

use coppice_platform::seatbelt::{self, Access, Writes};
use tempfile::TempDir;

/// A folder that holds a worktree, `tree`, and the user's checkout, `shop`.
struct Scene {
    top: PathBuf,
    _folder: TempDir,
}

impl Scene {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        for name in ["tree", "shop"] {
            fs::create_dir(top.join(name)).unwrap();
            fs::write(top.join(name).join(".git"), "kept").unwrap();
        }
        Self { top, _folder: folder }
    }

    /// Whether the script succeeds in the worktree.
    fn allows(&self, profile: &[String], script: &str) -> bool {
        let mut command = Command::new(seatbelt::PROGRAM);
        command.args(["-D", &format!("{}=/dev/null", seatbelt::TERMINAL)]).args(profile);
        command.args(["/bin/sh", "-c", &format!("echo started; {script}")]);
        command.current_dir(self.top.join("tree")).env_clear().env("PATH", "/usr/bin:/bin");
        let output = command.output().unwrap();
        assert!(output.stdout.starts_with(b"started"), "The profile runs no shell: {output:?}");
        output.status.success()
    }
}

#[test]
fn a_confined_command_reads_the_checkout_and_writes_only_its_worktree() {
    let scene = Scene::new();
    let writes = Writes {
        temporary: vec![scene.top.clone()],
        protected: vec![scene.top.join("shop")],
        writable: vec![scene.top.join("tree")],
    };
    let profile = seatbelt::fence(&writes, &[]);
    assert!(scene.allows(&profile, "cat ../shop/.git >copy && mv copy ../temporary"));
    for script in ["echo >../shop/new", "mv ../shop ../moved", "mv ../tree ../moved"] {
        assert!(!scene.allows(&profile, script), "{script}");
    }
}

#[test]
fn a_sandbox_has_only_what_it_is_granted() {
    let scene = Scene::new();
    let granted = [(scene.top.join("tree"), Access::Write), (scene.top.join("tree/.git"), Access::Read)];
    let profile = seatbelt::sandbox(&granted, false);
    assert!(scene.allows(&profile, "cat .git >copy && rm copy"));
    for script in
        ["cat ../shop/.git", "ls ../shop", "echo >../new", "echo >.git", "rm -f .git", "kill -0 $PPID"]
    {
        assert!(!scene.allows(&profile, script), "{script}");
    }
}

#[test]
fn a_sandbox_reaches_the_loopback_only_if_it_has_a_network() {
    let scene = Scene::new();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = format!("exec 3<>/dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
    for has_network in [false, true] {
        let profile = seatbelt::sandbox(&[(scene.top.join("tree"), Access::Write)], has_network);
        assert_eq!(scene.allows(&profile, &connect), has_network);
    }
}
