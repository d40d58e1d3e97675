//! Opens the database without ever harming it: one that is damaged or from a newer Coppice is
//! left as it is, and a backup is made before each migration.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use coppice_core::{Error, ErrorCode, Result};
use sqlx::migrate::Migrator;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Connection, SqliteConnection, SqlitePool};

use super::failed;

static MIGRATIONS: Migrator = sqlx::migrate!("../../migrations");

pub async fn pools(path: &Path) -> Result<(SqlitePool, SqlitePool)> {
    if !path.exists() {
        let private = File::options().create_new(true).write(true).mode(0o600).open(path);
        private.map_err(|cause| Error::storage(format_args!("create {}", path.display()), cause))?;
    }
    let options = SqliteConnectOptions::new().filename(path);
    let stored = stored_version(&options).await.map_err(|cause| {
        let hint =
            "It was left as it is. Move it aside to start afresh; branches and worktrees are not in it.";
        Error::new(
            ErrorCode::Storage,
            format!("The database {} cannot be read: {cause}", path.display()),
            hint,
        )
    })?;
    let known = MIGRATIONS.iter().map(|migration| migration.version).max().unwrap_or(0);
    if stored > known {
        let message = format!("The database {} was written by a newer Coppice", path.display());
        return Err(Error::new(ErrorCode::Storage, message, "It was left as it is. Upgrade Coppice."));
    }

    let options = options.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full);
    let writer = pool(1).connect_with(options.clone()).await.map_err(failed)?;
    if stored > 0 && stored < known {
        let backup = path.with_extension(format!("v{stored}-{}.backup", super::now()));
        sqlx::query("VACUUM INTO ?").bind(backup.to_string_lossy()).execute(&writer).await.map_err(failed)?;
    }
    MIGRATIONS.run(&writer).await.map_err(|cause| Error::storage("migrate the database", cause))?;
    Ok((writer, pool(4).connect_lazy_with(options.read_only(true))))
}

/// With no idle or lifetime limits, a pool runs no timer.
fn pool(connections: u32) -> SqlitePoolOptions {
    let pool = SqlitePoolOptions::new().max_connections(connections).test_before_acquire(false);
    pool.idle_timeout(None).max_lifetime(None).acquire_timeout(Duration::from_secs(120))
}

async fn stored_version(options: &SqliteConnectOptions) -> sqlx::Result<i64> {
    let mut database = SqliteConnection::connect_with(&options.clone().read_only(true)).await?;
    let asked = "SELECT EXISTS (SELECT 1 FROM sqlite_master WHERE name = '_sqlx_migrations')";
    let mut version = 0;
    if sqlx::query_scalar(asked).fetch_one(&mut database).await? {
        let asked = "SELECT coalesce(max(version), 0) FROM _sqlx_migrations";
        version = sqlx::query_scalar(asked).fetch_one(&mut database).await?;
    }
    database.close().await?;
    Ok(version)
}
