//! One pod hands a project's history to the others, so that the engine sends it into the cluster only once.
//!
//! The files never change once they have a name. Other pods can only read them, and need the cache's password.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::files::{Clash, Folder, Name, receive_files, send_files};
use crate::frames::Frames;
use crate::wire::{CACHE_FOLDER, CACHE_PORT, CacheAccess};

/// A NetworkPolicy may drop the connection without a word.
const CONNECTING: Duration = Duration::from_secs(3);
const SILENCE: Duration = Duration::from_secs(60);

pub fn serve(password: &str) -> io::Result<()> {
    let everywhere: [SocketAddr; 2] =
        [(Ipv6Addr::UNSPECIFIED, CACHE_PORT).into(), (Ipv4Addr::UNSPECIFIED, CACHE_PORT).into()];
    let listener = TcpListener::bind(&everywhere[..])?;
    let expected = Sha256::digest(password);
    std::thread::spawn(move || {
        for mut visitor in listener.incoming().flatten() {
            std::thread::spawn(move || {
                visitor.set_read_timeout(Some(SILENCE))?;
                let mut given = [0; 32];
                io::Read::read_exact(&mut visitor, &mut given)?;
                if Sha256::digest(given) == expected {
                    let names: Vec<Name> = visitor.receive()?;
                    send_files(&mut visitor, &mut Folder::at(CACHE_FOLDER.as_ref()), &names)?;
                }
                io::Result::Ok(())
            });
        }
    });
    Ok(())
}

/// Returns those of `names` that are still missing.
pub fn gather(folder: &Path, mut names: Vec<Name>, cache: Option<CacheAccess>) -> Vec<Name> {
    let is_missing = |name: &Name| folder.join(name.path()).symlink_metadata().is_err();
    if let Some(Err(cause)) = cache.map(|cache| fetch(folder, &names, &cache)) {
        eprintln!("Could not fetch the history from its cache: {cause}");
    }
    names.retain(is_missing);
    names
}

fn fetch(folder: &Path, names: &[Name], cache: &CacheAccess) -> io::Result<()> {
    let mut stream = TcpStream::connect_timeout(&(cache.address, CACHE_PORT).into(), CONNECTING)?;
    stream.set_read_timeout(Some(SILENCE))?;
    io::Write::write_all(&mut stream, cache.password.as_bytes())?;
    stream.send(&names)?;
    receive_files(&mut stream, &mut Folder::at(folder), Clash::Overwrite, |_| Ok(())).map(drop)
}
