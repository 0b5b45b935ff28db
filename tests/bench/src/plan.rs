//! What is measured.

use serde_json::{Value, json};

pub const OURS: &str = "novu-agents";
pub const OURS_ON_SQLITE: &str = "on SQLite";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    Python,
    Node,
    Kotlin,
    Swift,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// Replies from a warm process, one after another or this many at a time.
    Replies { is_card: bool, in_flight: usize, has_tls: bool },
    /// The same through a blocking call.
    BlockingReplies { is_card: bool, has_tls: bool },
    /// From a process's start to its first reply, over TLS.
    Start,
    /// A signed delivery, its acknowledgement, and the turn that echoes it.
    EchoTurns,
    /// One reply with a 5 MiB file.
    File,
}

pub struct Contender {
    pub language: Language,
    pub library: &'static str,
    /// Calls in one round, so that each takes about as long.
    pub count: usize,
}

pub struct Comparison {
    pub title: String,
    pub work: Work,
    pub contenders: Vec<Contender>,
}

pub fn comparisons() -> Vec<Comparison> {
    use Language::*;
    let mut all = Vec::new();
    let mut add = |title: String, work, contenders: &[(Language, &'static str, usize)]| {
        let contenders =
            contenders.iter().map(|&(language, library, count)| Contender { language, library, count });
        all.push(Comparison { title, work, contenders: contenders.collect() });
    };
    let python = [(Python, OURS, 3000), (Python, "novu-py", 128), (Python, "aiohttp", 2000)];
    let node = [(Node, OURS, 8000), (Node, "@novu/api", 1000), (Node, "undici", 8000)];
    let rust = [(Rust, OURS, 6000), (Rust, "reqwest", 6000)];
    let apps = [(Kotlin, OURS, 12_800), (Swift, OURS, 3200)];
    for (is_card, content) in [(false, "markdown"), (true, "card")] {
        add(
            format!("Python, {content}, blocking"),
            Work::BlockingReplies { is_card, has_tls: false },
            &python[..2],
        );
        for (language, contenders) in [
            ("Python", &python[..]),
            ("Node", &node),
            ("Rust", &rust),
            ("Kotlin", &apps[..1]),
            ("Swift", &apps[1..]),
        ] {
            for in_flight in [1, 64] {
                add(
                    format!("{language}, {content}, {in_flight} in flight"),
                    Work::Replies { is_card, in_flight, has_tls: false },
                    contenders,
                );
            }
        }
    }
    let blocking = Work::BlockingReplies { is_card: false, has_tls: true };
    add("Python, markdown over TLS, blocking".into(), blocking, &python[..2]);
    for (language, contenders) in [("Python", &python[..]), ("Node", &node), ("Rust", &rust)] {
        let work = Work::Replies { is_card: false, in_flight: 1, has_tls: true };
        add(format!("{language}, markdown over TLS, 1 in flight"), work, contenders);
    }
    add("Python, start to first reply".into(), Work::Start, &[(Python, OURS, 1), (Python, "novu-py", 1)]);
    add("Node, start to first reply".into(), Work::Start, &[(Node, OURS, 1), (Node, "@novu/api", 1)]);
    let bridges = [
        (Rust, OURS, 5000),
        (Python, OURS, 3000),
        (Node, OURS, 5000),
        (Python, OURS_ON_SQLITE, 3000),
        (Node, OURS_ON_SQLITE, 3000),
        (Node, "@novu/framework", 1500),
    ];
    add("A signed echo turn".into(), Work::EchoTurns, &bridges);
    add("A reply with a 5 MiB file".into(), Work::File, &[(Python, OURS, 1), (Node, OURS, 1)]);
    all
}

impl Work {
    /// What a contender's program calls it, and how many calls it keeps in flight.
    pub fn arguments(self) -> (&'static str, usize) {
        match self {
            Self::Replies { in_flight, .. } => ("replies", in_flight),
            Self::BlockingReplies { .. } => ("blocking", 1),
            Self::Start => ("start", 1),
            Self::EchoTurns => ("bridge", 1),
            Self::File => ("file", 1),
        }
    }

    pub fn has_tls(self) -> bool {
        matches!(
            self,
            Self::Start | Self::Replies { has_tls: true, .. } | Self::BlockingReplies { has_tls: true, .. }
        )
    }

    pub fn request(self) -> Value {
        let element = |number: usize| match number % 3 {
            0 => json!({ "type": "text", "content": format!("Parcel {number} left the depot at noon.") }),
            1 => {
                json!({ "type": "link", "label": "Track it", "url": format!("https://example.com/parcels/{number}") })
            }
            _ => {
                json!({ "type": "image", "url": format!("https://example.com/{number}.png"), "alt": "The parcel" })
            }
        };
        let reply = match self {
            Self::Replies { is_card: true, .. } | Self::BlockingReplies { is_card: true, .. } => {
                json!({ "card": { "type": "card", "title": "Your parcels", "children": Value::from_iter((0..30).map(element)) } })
            }
            _ => {
                json!({ "markdown": "Your parcel **left the depot** at noon, and should reach you on Friday." })
            }
        };
        json!({ "conversationId": "6710f3a2c4b5d6e7f8091a2b", "integrationIdentifier": "slack-helpdesk", "reply": reply })
    }
}
