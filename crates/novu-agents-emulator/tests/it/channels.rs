use serde_json::json;

use crate::support::{Novu, send};

#[tokio::test]
async fn each_channel_has_its_own_abilities() {
    // The platform, an edit's status, whether a delete works, a file's status, the files shown, typing.
    for (platform, edit, deletes, file, files_shown, typing) in [
        ("slack", 200, true, 200, 1, Some("Looking")),
        ("teams", 200, true, 200, 1, Some("")),
        ("telegram", 200, true, 400, 0, Some("")),
        ("whatsapp", 502, false, 200, 1, Some("")),
        ("email", 400, false, 200, 0, None),
        ("web_chat", 200, true, 400, 0, Some("Looking")),
    ] {
        let novu = Novu::on(platform).await;
        let sent = send(novu.saying("Draft")).await;
        let body = json!({"edit": {"messageId": sent.message_id(), "content": {"markdown": "Final"}}});
        assert_eq!(novu.reply(body).await.status, edit, "{platform}");
        assert_eq!(novu.texts(), [if edit == 200 { "Final" } else { "Draft" }], "{platform}");

        let body =
            json!({"deleteMessages": [{"messageId": sent.message_id()}], "typing": {"status": "Looking"}});
        assert_eq!(novu.reply(body).await.status, 200, "{platform}");
        assert_eq!(novu.texts().is_empty(), deletes, "{platform}");
        assert_eq!(novu.conversation().typing.as_deref(), typing, "{platform}");

        let body = json!({"reply": {"markdown": "Here", "files": [{"filename": "a", "data": "QQ=="}]}});
        assert_eq!(novu.reply(body).await.status, file, "{platform}");
        let shown: usize = novu.conversation().messages.iter().map(|message| message.files.len()).sum();
        assert_eq!(shown, files_shown, "{platform}");
    }
}

#[tokio::test]
async fn long_text_is_measured_in_utf16_units() {
    let (fits, text) = ("😀".repeat(2048), "😀".repeat(2049));
    for (platform, expected) in
        [("slack", vec![&*text]), ("telegram", vec![&fits]), ("whatsapp", vec![&fits, "😀"])]
    {
        let novu = Novu::on(platform).await;
        send(novu.saying(&text)).await;
        assert!(novu.texts() == expected, "{platform}");
    }
}
