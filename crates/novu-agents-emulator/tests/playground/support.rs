use novu_agents_emulator::{Builder, Emulator};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

/// An emulator with its playground, and a client that asks as the page does.
pub struct Page {
    pub novu: Emulator,
    http: reqwest::Client,
}

impl Page {
    pub async fn open() -> Self {
        Self::with(Emulator::builder()).await
    }

    pub async fn with(builder: Builder) -> Self {
        let novu = builder.playground(true).start().await.unwrap();
        Self { novu, http: reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.novu.url()))
    }

    pub fn api(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, &format!("/_playground/api/{path}")).header("x-playground", "1")
    }

    pub async fn view(&self, wish: Value) -> Value {
        self.api(Method::POST, "view").json(&wish).send().await.unwrap().json().await.unwrap()
    }

    /// The items of one of a conversation's lists, with the inspector on its traffic.
    pub async fn list(&self, conversation: &str, list: &str) -> Vec<Value> {
        items(&self.view(json!({"conversation": conversation, "tab": "traffic"})).await, list)
    }

    pub async fn reply(&self, conversation: &str, reply: Value) -> Value {
        let integration = self.novu.conversation(conversation).unwrap().integration_identifier;
        let body =
            json!({"conversationId": conversation, "integrationIdentifier": integration, "reply": reply});
        self.with_key("/v1/agents/helpdesk/reply", &body).await
    }

    pub async fn with_key(&self, path: &str, body: &Value) -> Value {
        let key = format!("ApiKey {}", self.novu.secret_key());
        let request = self.request(Method::POST, path).header("authorization", key).json(body);
        request.send().await.unwrap().json().await.unwrap()
    }
}

pub fn items(view: &Value, list: &str) -> Vec<Value> {
    let names = view["lists"][list]["names"].as_array().unwrap();
    names.iter().map(|name| view["fresh"][name.as_str().unwrap()].clone()).collect()
}
