//! Reads a secret from the Keychain of macOS, through Apple's `security` command.

use std::process::Output;

use crate::System;

/// The exit code for an item that does not exist.
const NOT_FOUND: i32 = 44;

/// The command that prints an item's secret, on a system that has a Keychain.
pub fn command(system: System, service: &str, account: Option<&str>) -> Option<Vec<String>> {
    let mut argv = vec!["/usr/bin/security", "find-generic-password", "-w", "-s", service];
    argv.extend(account.into_iter().flat_map(|account| ["-a", account]));
    (system == System::MacOs).then(|| argv.into_iter().map(str::to_owned).collect())
}

/// The secret, if the item exists. An error says why it could not be read, as when the Keychain is locked.
pub fn secret(output: &Output) -> Result<Option<String>, String> {
    if output.status.code() == Some(NOT_FOUND) {
        return Ok(None);
    } else if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(format!("`security` failed ({}) {}", output.status, complaint.trim()).trim_end().into());
    }
    let printed = String::from_utf8_lossy(&output.stdout);
    let printed = printed.trim_end_matches('\n');
    Ok(Some(from_hex(printed).unwrap_or_else(|| printed.into())))
}

/// A secret is printed in hexadecimal if, and only if, it has a byte that is not printable ASCII.
fn from_hex(printed: &str) -> Option<String> {
    let byte = |at: usize| u8::from_str_radix(printed.get(at..at + 2)?, 16).ok();
    let bytes: Vec<_> = (0..printed.len()).step_by(2).map(byte).collect::<Option<_>>()?;
    String::from_utf8(bytes).ok().filter(|text| text.bytes().any(|byte| !(b' '..=b'~').contains(&byte)))
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use super::*;

    fn read(code: i32, stdout: &str, stderr: &str) -> Result<Option<String>, String> {
        secret(&Output {
            status: ExitStatus::from_raw(code << 8),
            stdout: stdout.into(),
            stderr: stderr.into(),
        })
    }

    #[test]
    fn a_missing_item_is_no_error_and_a_locked_keychain_is() {
        assert_eq!(read(0, "{\"a\":1}\n", ""), Ok(Some("{\"a\":1}".into())));
        assert_eq!(read(0, "7b0a7d\n", ""), Ok(Some("{\n}".into())));
        assert_eq!(read(0, "4142\n", ""), Ok(Some("4142".into())));
        assert_eq!(read(44, "", "The specified item could not be found"), Ok(None));
        assert!(read(36, "", "User interaction is not allowed.").unwrap_err().contains("not allowed"));
    }

    #[test]
    fn only_a_mac_is_asked() {
        assert_eq!(command(System::Linux, "Tool", Some("me")), None);
        assert_eq!(command(System::MacOs, "A tool", Some("me")).unwrap()[3..], ["-s", "A tool", "-a", "me"]);
    }
}
