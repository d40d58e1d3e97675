//! Writes the window's types from the API's, and fails when the committed copy has drifted.

use std::collections::BTreeMap;

use coppice_api::calls::*;
use coppice_api::*;
use ts_rs::{Config, TS, TypeVisitor};

struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() {
            let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.0));
            if self.1.insert(T::ident(&self.0), declaration).is_some() {
                return;
            }
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

#[test]
fn the_windows_types_match_the_api() {
    let mut found = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    let mut table = String::new();
    macro_rules! declare {
        ($($method:ident: $request:ident => $reply:ty, $rule:expr;)+) => {$(
            found.visit::<$request>();
            found.visit::<$reply>();
            let request = $request::name(&found.0);
            let reply = <$reply>::name(&found.0);
            table += &format!("  {}: {{ params: {request}; reply: {reply} }};\n", $request::METHOD);
        )+};
    }
    each_call!(declare);
    found.visit::<Changed>();
    found.visit::<Error>();
    let types: Vec<_> = found.1.into_values().collect();
    let expected = format!(
        "// Generated from crates/api by `UPDATE=1 cargo test --workspace`. Do not edit.\n\n\
         export type Calls = {{\n{table}}};\n\n{}",
        types.join("\n")
    );

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../ui/src/api/generated.ts");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, &expected).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == expected, "run `UPDATE=1 cargo test --workspace`");
}
