use novu_agents_protocol::rules::{check_raw, check_reply, parse_json};
use novu_agents_protocol::types::OutgoingFile;
use serde_json::{Value, json};

use crate::support::{broken, request, signal};

const MIB: usize = 1024 * 1024;

fn nested(depth: usize) -> Value {
    (0..depth).fold(json!(1), |inner, _| Value::Array(vec![inner]))
}

#[test]
fn json_is_refused_from_128_levels_as_a_value_and_as_text() {
    assert!(check_raw(nested(127)).is_ok());
    assert!(parse_json(&nested(127).to_string()).is_ok());
    assert_eq!(check_raw(nested(128)).unwrap_err()[0].rule, "json-depth");
    assert_eq!(parse_json(&nested(128).to_string()).unwrap_err().rule, "json-depth");
    assert_eq!(parse_json(&"[".repeat(MIB)).unwrap_err().rule, "json-depth");
}

#[test]
fn a_value_1000_deep_is_refused() {
    let mut request = signal(json!({ "type": "metadata", "key": "a" }));
    request["signals"][0]["value"] = nested(1000);
    assert_eq!(broken(request), ["json-depth $"]);
}

#[test]
fn a_string_of_100_mb_is_refused() {
    let huge = "x".repeat(100 * MIB);
    assert_eq!(parse_json(&huge).unwrap_err().rule, "body-size");
    let mut request = request(json!({}));
    request["reply"]["markdown"] = huge.into();
    assert_eq!(broken(request), ["body-size $"]);
}

#[test]
fn broken_json_gets_its_line_and_column() {
    let violation = parse_json("{\r\n  \"a\": 1,\r\n  \"b\": ?\r\n}").unwrap_err();
    assert_eq!(violation.rule, "json-syntax");
    assert!(violation.message.ends_with("line 3 column 8"), "{violation}");
    assert_eq!(parse_json("{\"a\": NaN}").unwrap_err().rule, "json-syntax");
}

#[test]
fn a_request_that_is_not_an_object_is_refused() {
    for request in [json!(null), json!([]), json!("{}"), json!(1)] {
        assert_eq!(broken(request), ["wrong-type $"]);
    }
}

#[test]
fn a_file_is_read_named_and_typed_from_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("label.txt");
    std::fs::write(&path, "PARCEL").unwrap();
    let expected = json!({ "filename": "label.txt", "mimeType": "text/plain", "data": "UEFSQ0VM" });
    assert_eq!(json!(OutgoingFile::from_path(path).unwrap()), expected);
}

#[test]
fn a_missing_empty_or_huge_file_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::create_dir(path("folder")).unwrap();
    for (name, size) in [("empty", 0), ("largest", 5 * MIB), ("huge", 5 * MIB + 1)] {
        std::fs::File::create(path(name)).unwrap().set_len(size as u64).unwrap();
    }
    assert!(OutgoingFile::from_path(path("largest")).is_ok());
    for (name, rule) in [
        ("missing", "file-unreadable"),
        ("folder", "file-unreadable"),
        ("empty", "file-one-source"),
        ("huge", "file-inline-size"),
    ] {
        let violation = OutgoingFile::from_path(path(name)).unwrap_err();
        assert_eq!(violation.rule, rule);
        assert!(violation.message.contains(&format!("{name}`")), "{violation}");
    }
}

#[test]
fn a_large_file_goes_out_unchanged_wherever_it_stands() {
    let (plain, wrapped) = ("QUJD".repeat(50_000), "QUJD\r\n".repeat(50_000));
    for data in [plain, wrapped] {
        let files = json!([
            { "filename": "é\"", "data": "QUJD" },
            { "filename": "x", "data": data, "mimeType": "text/plain" },
        ]);
        let content = json!({ "markdown": "x", "files": files });
        let ids = json!({ "conversationId": "6710f3a2c4b5d6e7f8091a2b", "integrationIdentifier": "i" });
        for (name, action) in [("edit", json!({ "messageId": "1", "content": content })), ("reply", content)]
        {
            let mut request = ids.clone();
            request[name] = action;
            assert!(
                check_reply(request.clone()).unwrap().0.as_str() == serde_json::to_string(&request).unwrap()
            );
        }
    }
}
