//! Holds the code to what docs/architecture.md says of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

#[cfg(test)]
mod source {
    use super::*;

    pub fn root() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
    }

    pub fn read(path: &str) -> String {
        fs::read_to_string(root().join(path)).unwrap()
    }

    /// Each Rust file below the folder, by its path from there, without its comments and its tests.
    pub fn files(folder: &str) -> BTreeMap<String, String> {
        let top = root().join(folder);
        let mut found = BTreeMap::new();
        for entry in ignore::Walk::new(&top).flatten() {
            let name = entry.path().strip_prefix(&top).unwrap().display().to_string();
            if name.ends_with(".rs") && !name.contains("tests") {
                let text = fs::read_to_string(entry.path()).unwrap();
                let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
                let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
                found.insert(name, lines.collect::<Vec<_>>().join("\n"));
            }
        }
        assert!(!found.is_empty(), "{folder}");
        found
    }

    /// The names in the first column of the table under this header, with the number of their row.
    pub fn table(header: &str) -> BTreeMap<String, usize> {
        let page = read("docs/architecture.md");
        let rows =
            page.split_once(header).unwrap().1.lines().skip(2).take_while(|line| line.starts_with('|'));
        let names = |(number, row): (usize, &str)| {
            let quoted = row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2);
            quoted
                .map(|name| (name.trim_end_matches('/').trim_end_matches(".rs").to_owned(), number))
                .collect::<Vec<_>>()
        };
        rows.enumerate().flat_map(names).collect()
    }

    /// The names that follow `prefix`, such as `a`, `b` and `c` in `crate::a::x` and `crate::{b, c::y}`.
    pub fn named_after(code: &str, prefix: &str) -> BTreeSet<String> {
        let first_word = |text: &str| {
            text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap().to_owned()
        };
        let mut names = BTreeSet::new();
        for rest in code.split(prefix).skip(1) {
            match rest.strip_prefix('{') {
                Some(group) => names.extend(group.split(';').next().unwrap().split(',').map(first_word)),
                None => names.extend([first_word(rest)]),
            }
        }
        names
    }

    /// For each top-level module of a crate, the others that it names.
    pub fn imports(folder: &str) -> BTreeMap<String, BTreeSet<String>> {
        let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (path, code) in files(folder) {
            let module = path.split(['/', '.']).next().unwrap();
            let is_top = !path.contains('/') || path == format!("{module}/mod.rs");
            let named = imports.entry(module.into()).or_default();
            named.extend(named_after(&code, "crate::"));
            if is_top {
                named.extend(named_after(&code, "super::"));
            }
        }
        imports.retain(|module, _| module != "lib" && module != "main");
        let modules: BTreeSet<_> = imports.keys().cloned().collect();
        for (module, named) in &mut imports {
            named.retain(|name| modules.contains(name) && name != module);
        }
        imports
    }

    pub fn holding(folder: &str, text: &str) -> Vec<String> {
        files(folder).into_iter().filter(|(_, code)| code.contains(text)).map(|(path, _)| path).collect()
    }
}

use source::*;

const ENGINE: &str = "crates/engine/src";

#[test]
fn a_crate_depends_only_on_those_below_it_in_the_table() {
    let rows = table("| Folder |");
    let crates = fs::read_dir(root().join("crates"))
        .unwrap()
        .map(|entry| format!("crates/{}", entry.unwrap().file_name().display()));
    for folder in crates.chain(["src-tauri".into()]) {
        let manifest = read(&format!("{folder}/Cargo.toml"));
        let used =
            manifest.lines().filter_map(|line| line.strip_prefix("coppice-")?.split(['.', ' ']).next());
        for other in used {
            assert!(rows[&folder] < rows[&format!("crates/{other}")], "{folder} depends on {other}");
        }
    }
    assert!(!read("crates/mcp/Cargo.toml").contains("coppice-engine"));
    assert!(!read("crates/cli/Cargo.toml").contains("tauri"));
    for unaware in ["git", "platform", "terminal"] {
        assert!(
            !read(&format!("crates/{unaware}/Cargo.toml")).contains("coppice-core"),
            "{unaware} knows of tasks"
        );
    }
}

#[test]
fn no_crate_has_a_cycle_of_modules() {
    for entry in fs::read_dir(root().join("crates")).unwrap() {
        let mut left = imports(&format!("crates/{}/src", entry.unwrap().file_name().display()));
        while let Some(leaf) =
            left.keys().find(|module| left[*module].iter().all(|name| !left.contains_key(name))).cloned()
        {
            left.remove(&leaf);
        }
        assert_eq!(left, BTreeMap::new());
    }
}

#[test]
fn a_part_of_the_engine_imports_only_those_below_it_in_the_table() {
    let rows = table("| In `crates/engine/src` |");
    let imports = imports(ENGINE);
    assert_eq!(rows.keys().collect::<Vec<_>>(), imports.keys().collect::<Vec<_>>());
    for (module, named) in imports {
        for name in named {
            assert!(rows[&module] < rows[&name], "{module} imports {name}");
        }
    }
}

#[test]
fn the_engine_has_few_loose_files() {
    assert!(files(ENGINE).keys().filter(|path| !path.contains('/')).count() <= 8);
}

#[test]
fn no_handler_calls_another() {
    for (path, code) in files("crates/engine/src/server/handlers") {
        assert!(
            !code.contains("super::") && !code.contains("handlers::"),
            "{path} reaches into another file of handlers"
        );
        for handler in named_after(&code, "pub async fn ") {
            let call = format!("{handler}(");
            let is_bare =
                |(at, _): &(usize, &str)| code[..*at].ends_with([' ', '(']) && !code[..*at].ends_with("fn ");
            assert_eq!(code.match_indices(&call).filter(is_bare).count(), 0, "{path} calls {handler}");
        }
    }
}

#[test]
fn core_has_no_io_and_no_clock() {
    assert!(!read("crates/core/Cargo.toml").contains("tokio"));
    for forbidden in
        ["std::fs", "std::net", "std::process", "std::env", "std::thread", "SystemTime", "Instant"]
    {
        assert_eq!(holding("crates/core/src", forbidden), [""; 0], "{forbidden}");
    }
}

#[test]
fn each_of_these_is_done_in_one_place() {
    assert_eq!(holding(ENGINE, "transition("), ["store/apply.rs"]);
    assert_eq!(holding(ENGINE, ".life = "), ["store/apply.rs", "store/tx.rs"]);
    assert_eq!(holding(ENGINE, "repo.advance("), ["landing/land.rs"]);
    assert!(holding(ENGINE, "sqlx::query").iter().all(|path| path.starts_with("store/")));
    assert_eq!(holding("crates/git/src", "\"stash\""), [""; 0]);
}

#[test]
fn only_the_platform_code_asks_which_system_it_is_built_for() {
    let asking = [holding("crates", "target_os"), holding("src-tauri/src", "target_os")].concat();
    assert_eq!(asking.iter().find(|path| !path.starts_with("platform/")), None);
}

#[test]
fn only_one_module_of_the_window_knows_tauri() {
    let knows = |entry: &ignore::DirEntry| {
        fs::read_to_string(entry.path()).is_ok_and(|code| code.contains("@tauri-apps"))
    };
    let files = ignore::Walk::new(root().join("ui/src")).flatten().filter(knows);
    assert_eq!(files.map(|entry| entry.file_name().to_owned()).collect::<Vec<_>>(), ["tauri.ts"]);
}

#[test]
fn every_file_that_the_page_names_exists() {
    let page = read("docs/architecture.md");
    for name in
        page.split('`').skip(1).step_by(2).filter(|name| name.ends_with(".rs") || name.ends_with(".ts"))
    {
        assert!(
            ["", "crates", ENGINE].iter().any(|folder| root().join(folder).join(name).exists()),
            "{name}"
        );
    }
}

#[test]
fn the_page_has_the_databases_version() {
    let version = fs::read_dir(root().join("migrations")).unwrap().count();
    assert!(read("docs/architecture.md").contains(&format!("The database is at version {version},")));
}
