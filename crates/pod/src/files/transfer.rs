//! Sends files over a stream, and writes those that arrive. A file is replaced only by a whole one whose hash is right.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use coppice_git::files::{fingerprint, remove};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::folder::{Agreed, Content, Stamp};
use super::{Folder, Name};
use crate::frames::{Frames, Reply};

const CHUNK: usize = 256 * 1024;
/// Longer than a tick of the clock that stamps files. A write after this wait gives a file another stamp.
const TICK: Duration = Duration::from_millis(12);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    Removed(Name),
    Link(Name, Vec<u8>),
    /// Its bytes after the first `kept` follow, then an empty frame, and then its [`Content`].
    File {
        name: Name,
        is_executable: bool,
        kept: u64,
    },
    End,
}

/// What to do with a file that both sides have changed.
pub enum Clash<'a> {
    Overwrite,
    /// Keep this side's. The sender is told, and so still counts its own as changed.
    Refuse,
    /// Take the sender's, and move this side's into a folder.
    SetAside(&'a Path),
}

/// Sends the files, or says that they have been removed. Returns how many bytes of content that took.
pub fn send_files(stream: &mut impl Frames, folder: &mut Folder, names: &[Name]) -> io::Result<u64> {
    let stamp = |name: &Name| Stamp::of(&folder.root.join(name.path())).filter(|_| folder.is_reachable(name));
    let mut stamped: Vec<_> = names.iter().map(|name| (name, stamp(name))).collect();
    // A removed file may be in the way of a new folder.
    stamped.sort_by_key(|(_, stamp)| stamp.is_some());
    if !names.is_empty() {
        std::thread::sleep(TICK);
    }
    let mut done = Vec::new();
    let mut total = 0;
    for (name, stamp) in stamped {
        let path = folder.root.join(name.path());
        let mut sent = None;
        if stamp.is_none() {
            stream.send(&Entry::Removed(name.clone()))?;
        } else if let Ok(target) = fs::read_link(&path) {
            stream.send(&Entry::Link(name.clone(), target.as_os_str().as_bytes().into()))?;
        } else if let Some(file) = open(&path)? {
            let earlier = folder.agreed.get(name).and_then(|agreed| agreed.sent.as_ref());
            let (content, kept) = send_file(stream, name, file, earlier)?;
            total += content.0 - kept;
            sent = Some(content);
        } else {
            continue;
        }
        done.push((name, stamp.map(|stamp| Agreed { stamp, sent })));
    }
    stream.send(&Entry::End)?;

    let refused: BTreeSet<Name> = stream.reply()?;
    for (name, agreed) in done {
        match agreed {
            _ if refused.contains(name) => {
                folder.agreed.get_mut(name).into_iter().for_each(|old| old.sent = None)
            }
            Some(agreed) => drop(folder.agreed.insert(name.clone(), agreed)),
            None => drop(folder.agreed.remove(name)),
        }
    }
    Ok(total)
}

/// `None` if it has gone, or is no longer a regular file.
fn open(path: &Path) -> io::Result<Option<File>> {
    let flags = (rustix::fs::OFlags::NOFOLLOW | rustix::fs::OFlags::NONBLOCK).bits() as i32;
    let open = || File::options().read(true).custom_flags(flags).open(path);
    let opened = match open() {
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
            let mode = path.symlink_metadata()?.permissions().mode();
            fs::set_permissions(path, Permissions::from_mode(mode | 0o400)).and_then(|()| open())
        }
        opened => opened,
    };
    match opened {
        Ok(file) => Ok(file.metadata()?.is_file().then_some(file)),
        Err(_) if !path.symlink_metadata().is_ok_and(|found| found.is_file()) => Ok(None),
        Err(cause) => Err(about(path, cause)),
    }
}

fn about(path: &Path, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))
}

/// Returns its content, and how many of its bytes the other side had already.
fn send_file(
    stream: &mut impl Frames,
    name: &Name,
    mut file: File,
    earlier: Option<&Content>,
) -> io::Result<(Content, u64)> {
    let found = file.metadata()?;
    let mut hash = Sha256::new();
    let mut kept = 0;
    if let Some((length, digest)) = earlier {
        kept = io::copy(&mut (&file).take(*length), &mut hash)?;
        if format!("{:x}", hash.clone().finalize()) != *digest {
            hash.reset();
            kept = 0;
            file.rewind()?;
        }
    }
    stream.send(&Entry::File {
        name: name.clone(),
        is_executable: found.permissions().mode() & 0o100 != 0,
        kept,
    })?;
    // A file that never stops growing must not hold up the others.
    let mut rest = file.take(found.len().saturating_sub(kept));
    let mut length = kept;
    let mut chunk = vec![0; CHUNK.min(found.len() as usize)];
    loop {
        let count = rest.read(&mut chunk)?;
        stream.send_bytes(&chunk[..count])?;
        if count == 0 {
            let content = (length, format!("{:x}", hash.finalize()));
            return stream.send(&content).map(|()| (content, kept));
        }
        hash.update(&chunk[..count]);
        length += count as u64;
    }
}

/// Writes what [`send_files`] sends. `save` is called before the sender is told, if anything has changed.
/// Returns the names that were set aside.
pub fn receive_files(
    stream: &mut impl Frames,
    folder: &mut Folder,
    clash: Clash,
    save: impl FnOnce(&Folder) -> io::Result<()>,
) -> io::Result<Vec<Name>> {
    let mut receiver = Receiver { folder, clash, refused: Vec::new(), set_aside: Vec::new() };
    let mut failure = None;
    let mut has_changed = false;
    loop {
        let (name, taken) = match stream.receive()? {
            Entry::End => break,
            Entry::Removed(name) => (name.clone(), receiver.place(&name, None)),
            Entry::Link(name, target) => (name.clone(), receiver.take_link(&name, &target)),
            Entry::File { name, is_executable, kept } => {
                let mut incoming = Incoming { stream, is_over: false };
                let taken = receiver.take_file(&name, is_executable, kept, &mut incoming);
                // The sender reads no reply until it has sent everything.
                incoming.skip()?;
                (name, taken)
            }
        };
        failure = failure.or(taken.err().map(|cause| about(name.path(), cause)));
        has_changed = true;
    }
    let Receiver { folder, refused, set_aside, .. } = receiver;
    if has_changed {
        failure = failure.or(save(folder).err());
    }
    let reply: Reply<_> = failure.as_ref().map_or(Ok(refused), |cause| Err(cause.to_string()));
    stream.send(&reply)?;
    failure.map_or(Ok(set_aside), Err)
}

/// The frames of one file.
struct Incoming<'a, S> {
    stream: &'a mut S,
    is_over: bool,
}

impl<S: Frames> Incoming<'_, S> {
    /// Returns what the sender says that the whole file is.
    fn copy(&mut self, mut write: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<Content> {
        loop {
            let chunk = self.stream.receive_bytes()?;
            if chunk.is_empty() {
                self.is_over = true;
                return self.stream.receive();
            }
            write(&chunk)?;
        }
    }

    fn skip(mut self) -> io::Result<()> {
        if self.is_over { Ok(()) } else { self.copy(|_| Ok(())).map(drop) }
    }
}

struct Receiver<'a> {
    folder: &'a mut Folder,
    clash: Clash<'a>,
    refused: Vec<Name>,
    set_aside: Vec<Name>,
}

impl Receiver<'_> {
    /// Where a file is put together. It is beside the folder, so that git never finds half a file.
    fn unfinished(&self) -> io::Result<PathBuf> {
        let mut path = self.folder.root.clone().into_os_string();
        path.push(format!(".incoming-{}", uuid::Uuid::new_v4().simple()));
        // In a pod, the folder may be a volume of its own.
        let path = match self.clash {
            Clash::SetAside(_) => PathBuf::from(path),
            _ => self.folder.root.join(Path::new(&path).file_name().unwrap_or_default()),
        };
        fs::create_dir_all(&self.folder.root).map(|()| path)
    }

    fn take_link(&mut self, name: &Name, target: &[u8]) -> io::Result<()> {
        let fresh = tempfile::TempPath::try_from_path(self.unfinished()?)?;
        std::os::unix::fs::symlink(OsStr::from_bytes(target), &fresh)?;
        self.place(name, Some(&fresh))
    }

    fn take_file(
        &mut self,
        name: &Name,
        is_executable: bool,
        kept: u64,
        incoming: &mut Incoming<impl Frames>,
    ) -> io::Result<()> {
        let fresh = tempfile::TempPath::try_from_path(self.unfinished()?)?;
        let mode = if is_executable { 0o777 } else { 0o666 };
        let mut file = File::options().read(true).write(true).create_new(true).mode(mode).open(&fresh)?;
        let mut hash = Sha256::new();
        if kept > 0
            && self.folder.is_reachable(name)
            && let Some(old) = open(&self.folder.root.join(name.path()))?
        {
            io::copy(&mut old.take(kept), &mut file)?;
            file.rewind()?;
            io::copy(&mut file, &mut hash)?;
        }
        let (_, digest) = incoming.copy(|chunk| {
            hash.update(chunk);
            file.write_all(chunk)
        })?;
        if format!("{:x}", hash.finalize()) == digest {
            return self.place(name, Some(&fresh));
        }
        self.refused.push(name.clone());
        Ok(())
    }

    /// Puts `fresh` in the file's place or, with none, removes the file.
    fn place(&mut self, name: &Name, fresh: Option<&Path>) -> io::Result<()> {
        let root = self.folder.root.clone();
        let path = root.join(name.path());
        let is_there = self.folder.is_reachable(name) && Stamp::of(&path).is_some();
        if is_there && self.folder.has_changed(name) {
            let differs = || fresh.is_none_or(|fresh| fingerprint(fresh) != fingerprint(&path));
            if !matches!(self.clash, Clash::Overwrite) && differs() && !self.make_way(name, name.path())? {
                return Ok(());
            }
        }
        let Some(fresh) = fresh else {
            self.folder.agreed.remove(name);
            if is_there {
                remove(&path)?;
                let parents: Vec<_> = name.parents().collect();
                parents.iter().rev().find(|parent| fs::remove_dir(root.join(parent)).is_err());
            }
            return Ok(());
        };
        for parent in name.parents() {
            let found = root.join(parent).symlink_metadata();
            if found.as_ref().is_ok_and(|found| found.is_dir()) {
                continue;
            } else if found.is_ok() && !self.make_way(name, parent)? {
                return Ok(());
            }
            fs::create_dir(root.join(parent))?;
        }
        let is_folder = path.symlink_metadata().is_ok_and(|found| found.is_dir());
        if is_folder && fs::remove_dir(&path).is_err() && !self.make_way(name, name.path())? {
            return Ok(());
        }
        fs::rename(fresh, &path)?;
        self.folder.agree_on([name.clone()]);
        Ok(())
    }

    /// Deals with what this side has at `obstacle`. False if it stays, and `name` is refused.
    fn make_way(&mut self, name: &Name, obstacle: &Path) -> io::Result<bool> {
        let path = self.folder.root.join(obstacle);
        match self.clash {
            Clash::Overwrite => remove(&path)?,
            Clash::Refuse => {
                self.refused.push(name.clone());
                return Ok(false);
            }
            Clash::SetAside(store) => {
                fs::create_dir_all(store)?;
                let kept = tempfile::Builder::new().prefix("").tempdir_in(store)?.keep().join(obstacle);
                fs::create_dir_all(kept.parent().unwrap_or(store))?;
                fs::rename(&path, kept)?;
                self.set_aside.push(name.clone());
            }
        }
        Ok(true)
    }
}
