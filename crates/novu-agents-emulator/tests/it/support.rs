use novu_agents_emulator::{Builder, Conversation, Emulator, Release, Sender};
use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

pub const REPLY: &str = "/v1/agents/helpdesk/reply";
pub const INGEST: &str = "/v1/agents/events/ingest";

/// An emulator, and a plain HTTP client that speaks in one of its conversations.
pub struct Novu {
    pub emulator: Emulator,
    pub http: reqwest::Client,
    pub conversation_id: String,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    pub fn message(&self) -> &str {
        self.body["message"].as_str().unwrap()
    }

    pub fn message_id(&self) -> &str {
        self.body["data"]["messageId"].as_str().unwrap()
    }
}

pub async fn send(request: RequestBuilder) -> Answer {
    let response = request.send().await.unwrap();
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    Answer { status, headers, body: response.json().await.unwrap_or_default() }
}

impl Novu {
    pub async fn start() -> Self {
        Self::with(Emulator::builder()).await
    }

    pub async fn with(builder: Builder) -> Self {
        let emulator = builder.start().await.unwrap();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { conversation_id: emulator.conversation_id().to_owned(), emulator, http }
    }

    pub async fn on(platform: &str) -> Self {
        Self::with_on(Emulator::builder(), platform).await
    }

    pub async fn with_on(builder: Builder, platform: &str) -> Self {
        let mut novu = Self::with(builder).await;
        novu.conversation_id = novu.emulator.open_conversation(platform);
        novu
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.emulator.url()));
        request.header("authorization", format!("ApiKey {}", self.emulator.secret_key()))
    }

    pub fn post(&self, path: &str, body: &Value) -> RequestBuilder {
        self.request(Method::POST, path).json(body)
    }

    /// `actions`, with the conversation and integration unless it names its own.
    pub fn addressed(&self, actions: Value) -> Value {
        let mut body =
            json!({"conversationId": self.conversation_id, "integrationIdentifier": "slack-helpdesk"});
        body.as_object_mut().unwrap().extend(actions.as_object().unwrap().clone());
        body
    }

    pub async fn reply(&self, actions: Value) -> Answer {
        send(self.post(REPLY, &self.addressed(actions))).await
    }

    pub fn saying(&self, markdown: &str) -> RequestBuilder {
        self.post(REPLY, &self.addressed(json!({"reply": {"markdown": markdown}})))
    }

    pub fn batch(&self, events: &[Value]) -> Value {
        let envelope = |(index, event): (usize, &Value)| {
            json!({
                "version": 1, "conversationId": self.conversation_id, "agentId": "helpdesk", "runId": "run_1",
                "turnId": "turn_1", "sequence": index + 1, "timestamp": "2026-10-01T09:30:00.000Z", "event": event,
            })
        };
        json!({"events": events.iter().enumerate().map(envelope).collect::<Vec<_>>()})
    }

    pub async fn ingest(&self, events: &[Value]) -> Answer {
        send(self.post(INGEST, &self.batch(events))).await
    }

    pub fn conversation(&self) -> Conversation {
        self.emulator.conversation(&self.conversation_id).unwrap()
    }

    /// The agent's texts as the user sees them.
    pub fn texts(&self) -> Vec<String> {
        let messages = self.conversation().messages.into_iter();
        messages
            .filter(|message| message.sender == Sender::Agent)
            .filter_map(|message| message.markdown)
            .collect()
    }

    /// The type of each entry in the history.
    pub fn history(&self) -> Vec<String> {
        let history = self.conversation().history;
        history.iter().map(|entry| json!(entry)["type"].as_str().unwrap().to_owned()).collect()
    }
}

/// Release 3.19, with the ingest route turned on.
pub fn release_3_19() -> Builder {
    Emulator::builder().release(Release::V3_19).ingest(true)
}

pub fn message(id: &str, markdown: &str) -> Value {
    json!({"type": "message", "role": "assistant", "messageId": id, "content": {"markdown": markdown}})
}

pub fn edit(id: &str, content: Value) -> Value {
    json!({"type": "channel.edit", "messageId": id, "content": content})
}

pub fn signal(signal: Value) -> Value {
    json!({"type": "signal", "signal": signal})
}

/// Calls to the management routes, each given as its method and its path under `/v1`.
impl Novu {
    pub async fn with_key(&self, route: &str, body: Value) -> Answer {
        self.manage(format!("ApiKey {}", self.emulator.secret_key()), route, body).await
    }

    pub async fn as_dashboard(&self, route: &str, body: Value) -> Answer {
        self.manage(format!("Bearer {}", self.emulator.dashboard_token()), route, body).await
    }

    pub async fn read(&self, path: &str) -> Value {
        self.as_dashboard(&format!("GET {path}"), Value::Null).await.body
    }

    async fn manage(&self, credential: String, route: &str, body: Value) -> Answer {
        let (method, path) = route.split_once(' ').unwrap();
        let request =
            self.http.request(method.parse().unwrap(), format!("{}/v1/{path}", self.emulator.url()));
        let request = request
            .header("authorization", credential)
            .header("novu-environment-id", "6710f3a00000000000000001");
        send(if body.is_null() { request } else { request.json(&body) }).await
    }
}

/// One member of each row of a page.
pub fn column(page: &Value, name: &str) -> Value {
    page["data"].as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}
