use std::cell::Cell;

use novu_agents_protocol::rules::check_reply;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::Value;

use crate::arbitrary::{any_json, mutated_request, valid_request};
use crate::support::{normalised, request, seeded, spec_errors};

/// Checks what holds for either verdict, and returns how many of the requests passed the rules.
fn count_passing(cases: u32, requests: impl Strategy<Value = Value>) -> u32 {
    let passing = Cell::new(0);
    let result = TestRunner::new(seeded(88, cases)).run(&requests, |request| {
        match check_reply(request.clone()) {
            Ok((body, _)) => {
                passing.set(passing.get() + 1);
                let wire: Value = serde_json::from_str(body.as_str())?;
                prop_assert_eq!(&wire, &normalised(&request));
                prop_assert_eq!(spec_errors(&wire), [""; 0]);
                let again = check_reply(wire).map(|(body, _)| body.as_str().to_owned());
                prop_assert_eq!(again.as_deref(), Ok(body.as_str()));
            }
            Err(violations) => {
                prop_assert!(!violations.is_empty());
                prop_assert!(violations.iter().all(|violation| violation.path.starts_with('$')));
            }
        }
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    passing.get()
}

#[test]
fn every_valid_request_passes_with_its_meaning_unchanged() {
    assert_eq!(count_passing(1000, valid_request()), 1000);
}

#[test]
fn a_damaged_request_is_refused_or_goes_out_unchanged_and_within_the_spec() {
    let passing = count_passing(5000, mutated_request());
    assert!((500..4500).contains(&passing), "{passing} of 5000 passed, so one verdict is barely tested");
}

#[test]
fn the_rules_give_a_verdict_on_any_json() {
    assert_eq!(count_passing(2000, any_json()), 0);
    let with_ids = any_json().prop_map(|json| if json.is_object() { request(json) } else { json });
    assert!(count_passing(2000, with_ids) < 2000);
}
