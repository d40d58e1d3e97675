//! Finds a project's commands in the files at its top.

use serde_json::Value;

#[derive(Debug, Default, PartialEq)]
pub struct Found {
    pub setup: Vec<String>,
    /// What a check should do before the tests.
    pub lint: Vec<String>,
    pub test: Vec<String>,
}

/// `names` are those at the top of the project, and `read` gives the text of one.
pub fn find(names: &[String], read: impl Fn(&str) -> String) -> Found {
    let has = |name: &str| names.iter().any(|other| other == name);
    let mut found = Found::default();
    if has("package.json") {
        node(&mut found, &serde_json::from_str(&read("package.json")).unwrap_or_default(), has);
    }
    if has("Cargo.toml") {
        found.test.push("cargo test --workspace".into());
    }
    if has("pyproject.toml") {
        python(&mut found, &read("pyproject.toml"), has);
    }
    if has("go.mod") {
        found.lint.push("go vet ./...".into());
        found.test.push("go test ./...".into());
    }
    if let Some(name) = ["GNUmakefile", "makefile", "Makefile"].into_iter().find(|name| has(name)) {
        make(&mut found, &read(name));
    }
    found
}

fn node(found: &mut Found, manifest: &Value, has: impl Fn(&str) -> bool) {
    let named = manifest["packageManager"].as_str().unwrap_or_default();
    let locks = [
        ("pnpm", "pnpm-lock.yaml"),
        ("yarn", "yarn.lock"),
        ("bun", "bun.lock"),
        ("bun", "bun.lockb"),
        ("npm", "package-lock.json"),
        ("npm", "npm-shrinkwrap.json"),
    ];
    let by_name = locks.iter().find(|(tool, _)| named.split('@').next() == Some(tool));
    let tool = by_name.or(locks.iter().find(|(_, lock)| has(lock))).map_or("npm", |(tool, _)| tool);
    let is_locked = locks.iter().any(|(owner, lock)| *owner == tool && has(lock));
    let has_packages =
        ["dependencies", "devDependencies", "workspaces"].iter().any(|key| !manifest[key].is_null());
    let install = match (tool, is_locked) {
        ("npm", true) => "npm ci".into(),
        ("yarn", true) if has(".yarnrc.yml") => "yarn install --immutable".into(),
        (_, true) => format!("{tool} install --frozen-lockfile"),
        ("npm", false) => "npm install --no-package-lock".into(),
        (_, false) => format!("{tool} install"),
    };
    found.setup.extend((is_locked || has_packages).then_some(install));

    let script = |name: &str| manifest["scripts"][name].as_str();
    // A check must not change the files that it is to judge.
    let only_looks = |name: &&str| {
        script(name).is_some_and(|script| !script.contains("--fix") && !script.contains("--write"))
    };
    let lints = ["lint", "typecheck", "type-check"].into_iter().filter(only_looks);
    found.lint.extend(lints.map(|name| format!("{tool} run {name}")));
    match script("test") {
        // `npm init` writes this one.
        Some(script) if script.contains("no test specified") => {}
        Some(_) if tool == "bun" => found.test.push("bun run test".into()),
        Some(_) => found.test.push(format!("{tool} test")),
        None if tool == "bun" => found.test.push("bun test".into()),
        None => {}
    }
}

fn python(found: &mut Found, manifest: &str, has: impl Fn(&str) -> bool) {
    let (setup, run) = if has("uv.lock") {
        ("uv sync --locked", "uv run")
    } else if has("poetry.lock") || manifest.contains("[tool.poetry") {
        ("poetry install", "poetry run")
    } else if manifest.contains("[tool.uv") || manifest.contains("[dependency-groups]") {
        ("uv sync", "uv run")
    } else {
        return;
    };
    let is_extra = run == "uv run"
        && manifest.contains("[project.optional-dependencies]")
        && !manifest.contains("[dependency-groups]");
    found.setup.push(if is_extra { format!("{setup} --all-extras") } else { setup.into() });
    if manifest.contains("[tool.ruff") || has("ruff.toml") {
        found.lint.push(format!("{run} ruff check --no-fix"));
    }
    if manifest.contains("pytest") || has("pytest.ini") || has("conftest.py") {
        found.test.push(format!("{run} pytest"));
    } else if let Some(folder) = ["tests", "test"].into_iter().find(|folder| has(folder)) {
        found.test.push(format!("{run} python -m unittest discover {folder}"));
    }
}

/// A Makefile's targets are the project's own word on how it is tested, so they outrank a tool's usual commands.
fn make(found: &mut Found, makefile: &str) {
    let has_target = |name: &&str| {
        let rules = makefile
            .lines()
            .filter_map(|line| line.split_once(':'))
            .filter(|(_, rest)| !rest.starts_with('='));
        rules.map(|(targets, _)| targets).any(|targets| {
            !targets.starts_with(['\t', '#']) && targets.split(' ').any(|target| target == *name)
        })
    };
    let first =
        |names: &[&str]| names.iter().copied().find(has_target).map(|name| vec![format!("make {name}")]);
    if found.setup.is_empty() {
        found.setup = first(&["setup", "deps"]).unwrap_or_default();
    }
    found.lint = first(&["lint"]).unwrap_or(std::mem::take(&mut found.lint));
    found.test = first(&["test", "tests", "check"]).unwrap_or(std::mem::take(&mut found.test));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tool_is_known_by_its_files() {
        let scripts = r#"{"scripts": {"test": "x", "lint": "y", "typecheck": "z --fix"}}"#;
        for (files, text, expected) in [
            ("package.json package-lock.json", scripts, "npm ci | npm run lint | npm test"),
            (
                "package.json pnpm-lock.yaml",
                scripts,
                "pnpm install --frozen-lockfile | pnpm run lint | pnpm test",
            ),
            (
                "package.json yarn.lock .yarnrc.yml",
                scripts,
                "yarn install --immutable | yarn run lint | yarn test",
            ),
            ("package.json bun.lock", "{}", "bun install --frozen-lockfile |  | bun test"),
            ("package.json yarn.lock package-lock.json", r#"{"packageManager": "npm@11"}"#, "npm ci |  | "),
            ("package.json", r#"{"scripts": {"test": "echo \"Error: no test specified\""}}"#, " |  | "),
            ("Cargo.toml", "", " |  | cargo test --workspace"),
            (
                "pyproject.toml uv.lock",
                "[tool.ruff]\npytest",
                "uv sync --locked | uv run ruff check --no-fix | uv run pytest",
            ),
            (
                "pyproject.toml poetry.lock tests",
                "",
                "poetry install |  | poetry run python -m unittest discover tests",
            ),
            ("go.mod", "", " | go vet ./... | go test ./..."),
            ("go.mod Makefile", ".PHONY: lint\nlint := 1\ntest: build\n", " | go vet ./... | make test"),
        ] {
            let names: Vec<_> = files.split(' ').map(str::to_owned).collect();
            let Found { setup, lint, test } = find(&names, |_| text.into());
            assert_eq!(
                [setup, lint, test].map(|commands| commands.join(" && ")).join(" | "),
                expected,
                "{files}"
            );
        }
    }
}
