//! Opens the database without ever harming it: one that is damaged or from a newer Coppice is
//! left as it is, and a backup is made before each migration.

use std::fs::File;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use coppice_core::{Error, ErrorCode, Result};
use sqlx::migrate::Migrator;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Connection, SqliteConnection, SqlitePool};

use super::failed;
use crate::support::{OrWarn, files};

static MIGRATIONS: Migrator = sqlx::migrate!("../../migrations");

pub async fn pools(path: &Path) -> Result<(SqlitePool, SqlitePool)> {
    open(path, &MIGRATIONS).await
}

async fn open(path: &Path, migrations: &Migrator) -> Result<(SqlitePool, SqlitePool)> {
    if !path.exists() {
        let private = File::options().create_new(true).write(true).mode(0o600).open(path);
        private.map_err(|cause| Error::storage(format_args!("create {}", path.display()), cause))?;
    }
    // 256 kB of pages for each connection, not 2 MB. The system caches the file anyway.
    let options = SqliteConnectOptions::new().filename(path).pragma("cache_size", "-256");
    let stored =
        stored_version(&options, !is_vouched_for(path)).await.map_err(|cause| unreadable(path, &cause))?;
    let known = migrations.iter().map(|migration| migration.version).max().unwrap_or(0);
    if stored > known {
        let message = format!("The database {} was written by a newer Coppice", path.display());
        return Err(Error::new(ErrorCode::Storage, message, "It was left as it is. Upgrade Coppice."));
    }

    let options = options.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full);
    let writer = pool(1).connect_with(options.clone()).await.map_err(|cause| unreadable(path, &cause))?;
    if stored > 0 && stored < known {
        let backup = path.with_extension(format!("v{stored}-{}.backup", super::now()));
        let private = File::options().create_new(true).write(true).mode(0o600).open(&backup);
        private.map_err(|cause| Error::storage(format_args!("create {}", backup.display()), cause))?;
        sqlx::query("VACUUM INTO ?").bind(backup.to_string_lossy()).execute(&writer).await.map_err(failed)?;
    }
    // A table that others refer to can be rebuilt only while those references go unchecked.
    sqlx::query("PRAGMA foreign_keys = OFF").execute(&writer).await.map_err(failed)?;
    migrations.run(&writer).await.map_err(|cause| Error::storage("migrate the database", cause))?;
    sqlx::query("PRAGMA foreign_keys = ON").execute(&writer).await.map_err(failed)?;
    Ok((writer, pool(4).connect_lazy_with(options.read_only(true))))
}

/// Only a damaged database is ever to be moved aside.
fn unreadable(path: &Path, cause: &sqlx::Error) -> Error {
    const CORRUPT: u32 = 11;
    const NOT_A_DATABASE: u32 = 26;
    let code = cause.as_database_error().and_then(|error| error.code()?.parse::<u32>().ok());
    let is_damaged = matches!(cause, sqlx::Error::Protocol(_))
        || code.is_some_and(|code| [CORRUPT, NOT_A_DATABASE].contains(&(code & 0xff)));
    let name = path.display();
    let (message, hint) = if is_damaged {
        let hint =
            "It was left as it is. Move it aside to start afresh; branches and worktrees are not in it.";
        (format!("The database {name} cannot be read: {cause}"), hint.into())
    } else if crate::support::reserve::is_full(path) {
        let hint = format!(
            "Nothing is lost. Free some space, then try again. {} holds the worktrees of closed tasks.",
            path.with_file_name("trash").display()
        );
        (format!("The disk that holds {name} is full"), hint)
    } else {
        let hint = "It was left as it is. See that you may write to it and to its folder, then try again.";
        (format!("The database {name} cannot be opened: {cause}"), hint.into())
    };
    Error::new(ErrorCode::Storage, message, hint)
}

fn stamp(path: &Path) -> Option<String> {
    let found = path.metadata().ok()?;
    Some(format!("{} {} {}", found.len(), found.ctime(), found.ctime_nsec()))
}

/// Notes how the file was left. If nothing touches it, the next engine need not read all of it.
pub fn vouch(path: &Path) {
    std::fs::write(path.with_extension("closed"), stamp(path).unwrap_or_default())
        .or_warn("note that the database was closed");
}

fn is_vouched_for(path: &Path) -> bool {
    let note = std::fs::read_to_string(path.with_extension("closed")).ok();
    files::discard(&path.with_extension("closed"));
    note.is_some() && note == stamp(path)
}

/// With no idle or lifetime limits, a pool runs no timer.
fn pool(connections: u32) -> SqlitePoolOptions {
    let pool = SqlitePoolOptions::new().max_connections(connections).test_before_acquire(false);
    pool.idle_timeout(None).max_lifetime(None).acquire_timeout(Duration::from_secs(120))
}

async fn stored_version(options: &SqliteConnectOptions, examine: bool) -> sqlx::Result<i64> {
    let mut database = SqliteConnection::connect_with(&options.clone().read_only(true)).await?;
    let asked = "SELECT EXISTS (SELECT 1 FROM sqlite_master WHERE name = '_sqlx_migrations')";
    let mut version = 0;
    if sqlx::query_scalar(asked).fetch_one(&mut database).await? {
        let asked = "SELECT coalesce(max(version), 0) FROM _sqlx_migrations";
        version = sqlx::query_scalar(asked).fetch_one(&mut database).await?;
    }
    // Damage further in would otherwise be found only after more had been written over it.
    if examine {
        let finding: String = sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(&mut database).await?;
        if finding != "ok" {
            return Err(sqlx::Error::Protocol(coppice_core::text::one_line(&finding, 120)));
        }
    }
    database.close().await?;
    Ok(version)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_database_is_backed_up_before_a_migration_and_then_refused_by_the_older_version() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("coppice.db");
        let scripts = folder.path().join("migrations");
        std::fs::create_dir(&scripts).unwrap();
        let mut versions = Vec::new();
        for (name, sql) in
            [("1_a.sql", "CREATE TABLE t (x); INSERT INTO t VALUES (1);"), ("2_b.sql", "UPDATE t SET x = 2;")]
        {
            std::fs::write(scripts.join(name), sql).unwrap();
            versions.push(Migrator::new(scripts.as_path()).await.unwrap());
            open(&path, versions.last().unwrap()).await.unwrap().0.close().await;
        }
        let files = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        let backups: Vec<_> =
            files.filter(|file| file.extension().is_some_and(|ending| ending == "backup")).collect();
        assert_eq!(backups.len(), 1);
        let backup = open(&backups[0], &versions[0]).await.unwrap().0;
        assert_eq!(sqlx::query_scalar::<_, i64>("SELECT x FROM t").fetch_one(&backup).await.unwrap(), 1);

        let before = std::fs::read(&path).unwrap();
        assert!(open(&path, &versions[0]).await.unwrap_err().message.contains("newer Coppice"));
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}
