use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::path::Path;

use super::*;
use crate::frames::Frames;

struct Pair {
    top: tempfile::TempDir,
    pod: Folder,
    host: Folder,
}

fn write(root: &Path, name: &str, text: &str) {
    fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
    fs::write(root.join(name), text).unwrap();
}

fn read(folder: &Folder, name: &str) -> String {
    fs::read_to_string(folder.root.join(name)).unwrap()
}

fn all(root: &Path) -> Vec<Name> {
    let mut names = walk(root, "".as_ref(), &|_| true);
    names.sort();
    names
}

/// Returns the bytes that were sent.
fn carry(from: &mut Folder, to: &mut Folder, clash: Clash) -> u64 {
    let (mut near, mut far) = UnixStream::pair().unwrap();
    let changes = from.changes(&all(&from.root));
    std::thread::scope(|scope| {
        scope.spawn(|| receive_files(&mut far, to, clash, |_| Ok(())).unwrap());
        send_files(&mut near, from, &changes).unwrap()
    })
}

impl Pair {
    fn new() -> Self {
        let top = tempfile::tempdir().unwrap();
        let [pod, host] = ["pod", "host"].map(|name| Folder::at(&top.path().join(name)));
        fs::create_dir(&pod.root).unwrap();
        fs::create_dir(&host.root).unwrap();
        Self { top, pod, host }
    }

    fn fetch(&mut self) -> u64 {
        carry(&mut self.pod, &mut self.host, Clash::SetAside(&self.top.path().join("aside")))
    }

    fn push(&mut self) -> u64 {
        carry(&mut self.host, &mut self.pod, Clash::Refuse)
    }
}

#[test]
fn files_links_modes_and_removals_arrive_and_are_not_sent_back() {
    let mut pair = Pair::new();
    let pod = pair.pod.root.clone();
    for name in ["run.sh", "old/deep/file", "becomes-folder", "empty"] {
        write(&pod, name, if name == "empty" { "" } else { "text" });
    }
    if cfg!(target_os = "linux") {
        fs::write(pod.join(OsStr::from_bytes(b"caf\xe9")), "latin").unwrap();
    }
    symlink("run.sh", pod.join("link")).unwrap();
    pair.fetch();
    fs::set_permissions(pod.join("run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    fs::remove_dir_all(pod.join("old")).unwrap();
    write(&pod, "old", "now a file");
    fs::remove_file(pod.join("becomes-folder")).unwrap();
    write(&pod, "becomes-folder/inner", "inner");
    pair.fetch();

    assert_eq!(all(&pair.host.root), all(&pod));
    assert_eq!(read(&pair.host, "old"), "now a file");
    assert_eq!(fs::read_link(pair.host.root.join("link")).unwrap(), Path::new("run.sh"));
    assert_ne!(pair.host.root.join("run.sh").metadata().unwrap().permissions().mode() & 0o100, 0);
    assert_eq!((pair.push(), pair.fetch()), (0, 0));
    assert!(!pair.top.path().join("aside").exists());
}

#[test]
fn a_file_that_grows_is_sent_from_where_it_was() {
    let mut pair = Pair::new();
    write(&pair.pod.root, "transcript", &"x".repeat(100_000));
    assert_eq!(pair.fetch(), 100_000);
    let path = pair.pod.root.join("transcript");
    let grow = || fs::File::options().append(true).open(&path).unwrap().write_all(b"more").unwrap();
    grow();
    assert_eq!(pair.fetch(), 4);

    // A copy that is not what was sent cannot be added to.
    write(&pair.host.root, "transcript", "damaged");
    grow();
    assert_eq!((pair.fetch(), pair.fetch()), (4, 100_008));
    assert_eq!(read(&pair.host, "transcript"), read(&pair.pod, "transcript"));
}

#[test]
fn when_both_sides_change_a_file_the_pod_wins_and_the_other_is_kept() {
    let mut pair = Pair::new();
    write(&pair.pod.root, "src/a", "first");
    pair.fetch();
    write(&pair.pod.root, "src/a", "the agent's");
    write(&pair.host.root, "src/a", "mine");
    write(&pair.host.root, "b", "only mine");
    pair.push();
    pair.fetch();

    assert_eq!([read(&pair.pod, "src/a"), read(&pair.host, "src/a")], ["the agent's"; 2]);
    assert_eq!(read(&pair.pod, "b"), "only mine");
    let aside = Folder::at(&pair.top.path().join("aside"));
    assert_eq!(read(&aside, all(&aside.root)[0].path().to_str().unwrap()), "mine");
}

#[test]
fn a_link_is_never_followed_in_either_direction() {
    let mut pair = Pair::new();
    let outside = pair.top.path().join("outside");
    write(&outside, "key", "secret");
    write(&pair.pod.root, "folder/key", "harmless");
    pair.fetch();
    fs::remove_dir_all(pair.host.root.join("folder")).unwrap();
    symlink(&outside, pair.host.root.join("folder")).unwrap();
    assert_eq!(pair.push(), 0);

    fs::remove_file(pair.pod.root.join("folder")).unwrap();
    write(&pair.pod.root, "folder/key", "overwritten");
    pair.pod = Folder::at(&pair.pod.root);
    pair.fetch();
    assert_eq!(fs::read_to_string(outside.join("key")).unwrap(), "secret");
    assert_eq!(read(&pair.host, "folder/key"), "overwritten");
}

#[test]
fn a_name_that_leads_out_or_into_git_is_refused() {
    for name in ["../a", "/a", "a/../../b", ".git", "a/.GIT/config", ".g\u{200c}it/hooks/x", ""] {
        assert!(serde_json::from_value::<Name>(name.into()).is_err(), "{name}");
    }
    assert!(Name::new(".github/workflows/ci.yml").is_some());
}

#[test]
fn a_file_whose_end_is_lost_replaces_nothing() {
    let mut pair = Pair::new();
    write(&pair.host.root, "a", "whole");
    let (mut near, mut far) = UnixStream::pair().unwrap();
    near.send(&serde_json::json!({"file": {"name": "a", "is_executable": false, "kept": 0}})).unwrap();
    near.send_bytes(b"half").unwrap();
    drop(near);
    assert!(receive_files(&mut far, &mut pair.host, Clash::Overwrite, |_| Ok(())).is_err());
    assert_eq!((read(&pair.host, "a"), all(&pair.host.root).len()), ("whole".into(), 1));
}
