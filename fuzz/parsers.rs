//! Feeds the parsers that Coppice wrote. The first byte picks one. None may panic or hang.

#![no_main]

use coppice_core::gate::{self, Verdict};
use coppice_core::pipeline::{Pipeline, Ruling};
use coppice_core::sandbox::Sandbox;
use coppice_core::{json, names, plan, template, text, writes};
use coppice_terminal::protocol::{Frame, Hello};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((which, bytes)) = input.split_first() else { return };
    let words = String::from_utf8_lossy(bytes);
    let (left, right) = words.split_once('|').unwrap_or((&words, ""));
    match which % 8 {
        0 => {
            if plan::parse("plan", bytes).is_ok() {
                let marked = plan::mark_done(bytes).expect("a plan is text");
                drop(plan::parse("plan", &marked));
            }
        }
        1 => {
            assert!(template::for_plan(left, "title", "path", right).contains(right));
            template::move_paths(left, &[(right.into(), "/elsewhere".into())]);
        }
        2 => drop(coppice_terminal::digest(bytes.split(|byte| *byte == b'|'))),
        3 => match Frame::read(&mut { bytes }) {
            Ok(Frame::Json(hello)) => drop(serde_json::from_slice::<Hello>(&hello)),
            Ok(frame) => assert_eq!(Frame::read(&mut &frame.encode()[..]).ok(), Some(frame)),
            Err(_) => {}
        },
        4 => drop(json::parse("file", bytes).map(|value| (Sandbox::from_json(value.clone()), Pipeline::from_json("file", value)))),
        5 => drop((Verdict::read(&words), Ruling::read(&words), coppice_core::pipeline::status::succeeded(&words), json::answer(&words))),
        6 => {
            let slug = names::slug(&words);
            assert!(names::is_plain(&slug) && !slug.ends_with('-'));
            assert!(!text::one_line(&words, 20).contains(char::is_control));
        }
        _ => {
            let (one, other) = ([left.to_owned()], [right.to_owned()]);
            assert_eq!(writes::overlap(&one, &other).is_some(), writes::overlap(&other, &one).is_some());
            let _ = gate::with_includes("a", &mut |name| Ok(Some(if name == "a" { left } else { right }.to_owned())));
            Sandbox { memory: Some(left.into()), ..Sandbox::default() }.memory_bytes();
        }
    }
});
