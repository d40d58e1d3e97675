//! The keys that let a browser act as the human.

use std::fs::{File, TryLockError};

use coppice_api::calls::{CheckDevice, ListDevices, PairDevice, RevokeDevice};
use coppice_api::{Device, Devices, Home, Pairing};
use coppice_core::{Error, ErrorCode, Result, text};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::store::{DeviceRow, now};
use crate::tasks::caller::{Context, forbidden};

const SEEN_EVERY_MS: i64 = 60_000;
/// A link or a QR code may have been left on a screen, so a key that is not used within this time is void.
const UNUSED_FOR_MS: i64 = 60 * 60_000;

fn is_valid(device: &DeviceRow) -> bool {
    device.last_seen_at.is_some() || now() - device.created_at < UNUSED_FOR_MS
}

fn hash(key: &str) -> String {
    format!("{:x}", Sha256::digest(key))
}

fn view(DeviceRow { id, name, created_at, last_seen_at }: DeviceRow) -> Device {
    Device { id, name, created_at, last_seen_at }
}

fn served_port(home: &Home) -> Option<u16> {
    let file = File::open(home.web_port_file()).ok()?;
    let is_served = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    std::io::read_to_string(file).ok()?.trim().parse().ok().filter(|_| is_served)
}

pub async fn devices(cx: &Context, _: ListDevices) -> Result<Devices> {
    let devices = cx.store.read().await?.devices().await?.into_iter().filter(is_valid).map(view).collect();
    Ok(Devices { devices, port: served_port(&cx.home) })
}

pub async fn pair_device(cx: &Context, request: PairDevice) -> Result<Pairing> {
    let name = text::one_line(&request.name, 60);
    if name.is_empty() {
        return Err(Error::invalid(
            "The device has no name",
            "Give it one that you will know, such as Phone.",
        ));
    }
    let key = format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
    let mut tx = cx.store.write().await?;
    for earlier in tx.devices().await? {
        if !is_valid(&earlier) || (earlier.name == name && earlier.last_seen_at.is_none()) {
            tx.drop_device(earlier.id).await?;
        }
    }
    let device = view(tx.add_device(&name, &hash(&key), now()).await?);
    tx.commit().await?;
    cx.store.announce(Default::default());
    Ok(Pairing { device, key })
}

pub async fn check_device(cx: &Context, request: CheckDevice) -> Result<Device> {
    let unknown = || forbidden("This device is not paired", "Pair it again, under Devices in Settings.");
    let device = cx
        .store
        .read()
        .await?
        .device_with_key(&hash(&request.key))
        .await?
        .filter(is_valid)
        .ok_or_else(unknown)?;
    if device.last_seen_at.is_none_or(|seen| now() - seen > SEEN_EVERY_MS) {
        let mut tx = cx.store.write().await?;
        tx.see_device(now(), device.id).await?.ok_or_else(unknown)?;
        tx.commit().await?;
    }
    // Whoever is showing its QR code waits for this.
    if device.last_seen_at.is_none() {
        cx.store.announce(Default::default());
    }
    Ok(view(device))
}

pub async fn revoke_device(cx: &Context, RevokeDevice { id }: RevokeDevice) -> Result<()> {
    let missing = || {
        Error::new(
            ErrorCode::NotFound,
            format!("There is no device {id}"),
            "`coppice web --devices` lists them.",
        )
    };
    let mut tx = cx.store.write().await?;
    tx.drop_device(id).await?.ok_or_else(missing)?;
    tx.commit().await?;
    cx.store.announce(Default::default());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_key_that_was_never_used_expires() {
        let made = |minutes_ago: i64, last_seen_at| DeviceRow {
            id: 1,
            name: "Phone".into(),
            created_at: now() - minutes_ago * 60_000,
            last_seen_at,
        };
        assert!(is_valid(&made(59, None)));
        assert!(!is_valid(&made(61, None)));
        assert!(is_valid(&made(100_000, Some(1))));
    }
}
