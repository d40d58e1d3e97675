//! Setup commands that only install packages, whose result depends on a few known files.

use serde_json::Value;

/// The names of files that decide what a Node package manager installs.
const INPUT_NAMES: &str = "package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml pnpm-workspace.yaml yarn.lock bun.lock \
    bun.lockb bunfig.toml .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs .pnpmfile.mjs .nvmrc .node-version .tool-versions mise.toml .mise.toml";
const LOCK_NAMES: &str = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb";
/// A package's own scripts that an install runs.
const INSTALL_SCRIPTS: [&str; 9] = [
    "preinstall",
    "install",
    "postinstall",
    "prepublish",
    "preprepare",
    "prepare",
    "postprepare",
    "dependencies",
    "pnpm:devPreinstall",
];
/// Such scripts that read nothing but the inputs.
const HARMLESS_SCRIPTS: [&str; 6] = [
    "husky",
    "husky install",
    "husky || true",
    "patch-package",
    "npx only-allow pnpm",
    "npx only-allow yarn",
];

fn is_named(path: &str, names: &str) -> bool {
    names.split_whitespace().any(|name| path.rsplit('/').next() == Some(name))
}

/// Whether the command is an install by npm, pnpm, Yarn or Bun, with nothing but options after it.
pub fn is_known(command: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " -=_.,@".contains(c);
    let words: Vec<_> = command.split_whitespace().collect();
    let rest = match words[..] {
        ["npm", "ci" | "install" | "i", ref rest @ ..]
        | ["pnpm" | "yarn" | "bun", "install" | "i", ref rest @ ..] => rest,
        ["yarn", ref rest @ ..] => rest,
        _ => return false,
    };
    command.trim().chars().all(is_plain)
        && rest.iter().all(|word| word.starts_with('-') && !matches!(*word, "-g" | "--global"))
}

/// Those of the `tracked` files that a known install reads. `None` if it may read any, as when the project's own
/// scripts run, or if no lock file fixes the versions. `manifest` gives a `package.json`.
pub fn inputs<'a>(
    command: &str,
    tracked: &'a [String],
    manifest: impl Fn(&str) -> Option<Value>,
) -> Option<Vec<&'a str>> {
    let runs_scripts = !command.split_whitespace().any(|word| word == "--ignore-scripts");
    tracked.iter().find(|path| is_named(path, LOCK_NAMES))?;
    let mut local = Vec::new();
    for path in tracked.iter().filter(|path| is_named(path, "package.json")) {
        // One that is not JSON is a fixture, which no install reads.
        let Some(manifest) = manifest(path) else { continue };
        let mut scripts = INSTALL_SCRIPTS.iter().filter_map(|name| manifest["scripts"][name].as_str());
        if (runs_scripts && scripts.any(|script| !HARMLESS_SCRIPTS.contains(&script.trim())))
            || !manifest["dependenciesMeta"].is_null()
        {
            return None;
        }
        let folder = path.strip_suffix("package.json").unwrap_or_default();
        let versions = ["dependencies", "devDependencies", "optionalDependencies"]
            .into_iter()
            .filter_map(|kind| manifest[kind].as_object());
        for version in versions.flat_map(|listed| listed.values()).filter_map(Value::as_str) {
            if let Some(place) =
                version.strip_prefix("file:").or(version.starts_with(['.', '/']).then_some(version))
            {
                local.push(inside(folder, place)?);
            }
        }
    }
    let is_input = |path: &&String| {
        is_named(path, INPUT_NAMES)
            || [".patch", ".prisma", ".gyp"].iter().any(|ending| path.ends_with(ending))
            || path.split('/').any(|folder| folder == ".yarn")
            || local.iter().any(|place| std::path::Path::new(path).starts_with(place))
    };
    let builds_itself = runs_scripts && tracked.iter().any(|path| is_named(path, "binding.gyp"));
    (!builds_itself).then(|| tracked.iter().filter(is_input).map(String::as_str).collect())
}

/// `place`, which is relative to `folder`, from the top of the repository. `None` if it is outside.
fn inside(folder: &str, place: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in folder.split('/').chain(place.split('/')).filter(|name| !matches!(*name, "" | ".")) {
        if name == ".." {
            names.pop()?;
        } else {
            names.push(name);
        }
    }
    (!place.starts_with(['/', '~'])).then(|| names.join("/"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_bare_install_is_known() {
        for command in [
            "npm ci",
            " npm  install --no-audit\n",
            "pnpm i --frozen-lockfile",
            "yarn",
            "yarn --immutable",
            "bun install",
        ] {
            assert!(is_known(command), "{command}");
        }
        for command in [
            "npm ci && npm run build",
            "npm ci; x",
            "npm ci\n-x",
            "npm install left-pad",
            "yarn build",
            "npm i -g",
            "make",
            "",
        ] {
            assert!(!is_known(command), "{command}");
        }
    }

    #[test]
    fn the_inputs_are_manifests_and_local_packages_unless_a_script_may_read_more() {
        let tracked =
            ["app/package.json", "package-lock.json", "src/a.js", "vendor/x/index.js", "vendor/xy.js"]
                .map(str::to_owned);
        let of = |command, manifest: Value| inputs(command, &tracked, |_| Some(manifest.clone()));
        assert_eq!(
            of("npm ci", json!({"scripts": {"prepare": "husky", "test": "x"}})).unwrap(),
            ["app/package.json", "package-lock.json"]
        );
        assert_eq!(
            of("npm ci", json!({"dependencies": {"x": "file:../vendor/x"}})).unwrap()[2..],
            ["vendor/x/index.js"]
        );
        assert_eq!(of("npm ci", json!({"dependencies": {"x": "file:../../x"}})), None);
        let builds = json!({"scripts": {"postinstall": "tsc"}});
        assert!(of("npm ci", builds.clone()).is_none() && of("npm ci --ignore-scripts", builds).is_some());
        assert_eq!(inputs("npm install", &tracked[..1], |_| None), None);
    }
}
