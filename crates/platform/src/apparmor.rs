//! Ubuntu, from 23.10, lets a program use a user namespace only if an AppArmor profile allows it. Bubblewrap needs
//! one, and is installed without such a profile.

use std::path::Path;

const SWITCH: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

/// What the user can do about a bubblewrap at `program` that has failed with `complaint`.
pub fn advice(program: &Path, complaint: &str) -> String {
    let is_restricted = std::fs::read_to_string(SWITCH).is_ok_and(|value| value.trim() == "1");
    // AppArmor knows a program by its real path.
    advice_for(is_restricted, &program.canonicalize().unwrap_or_else(|_| program.into()), complaint)
}

fn advice_for(is_restricted: bool, program: &Path, complaint: &str) -> String {
    let is_refusal = ["Permission denied", "Operation not permitted", "No permissions"]
        .iter()
        .any(|sign| complaint.contains(sign));
    if !(is_restricted && is_refusal) {
        return "Allow unprivileged user namespaces on this system.".into();
    }
    let path = program.display().to_string().replace('\'', r"'\''");
    let profile =
        format!(r#"abi <abi/4.0>, profile coppice-bwrap "{path}" flags=(unconfined) {{ userns, }}"#);
    let file = "/etc/apparmor.d/coppice-bwrap";
    format!(
        "AppArmor refuses it a user namespace. To let bubblewrap make one, for whoever runs it: \
        `echo '{profile}' | sudo tee {file} && sudo apparmor_parser --replace {file}`."
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_is_offered_only_where_apparmor_is_the_cause() {
        let program = Path::new("/opt/my tools/bwrap");
        for complaint in [
            "bwrap: setting up uid map: Permission denied",
            "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted",
        ] {
            let advice = advice_for(true, program, complaint);
            assert!(advice.contains(r#""/opt/my tools/bwrap" flags=(unconfined) { userns, }"#), "{advice}");
            assert!(!advice_for(false, program, complaint).contains("AppArmor"));
        }
        assert!(!advice_for(true, program, "bwrap: No space left on device").contains("AppArmor"));
    }
}
