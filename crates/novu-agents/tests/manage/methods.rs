//! The methods that the language bindings call by name.

use novu_agents::{Client, Result, host};
use serde_json::{Value, json};

use crate::rig::{ENVIRONMENT, broken, data};
use crate::support::server::{Server, Step};
use crate::support::{assert_mentions, builder};

/// A method, its request, the schema of its result, and where in the response that is.
pub struct Method {
    pub name: &'static str,
    request: &'static str,
    pub schema: &'static str,
    pub envelope: &'static str,
}

const TABLE: &str = r#"
agents.create              | AgentRecord        | {"data":@}   | POST /v1/agents {"name":"A","identifier":"a"}
agents.list                | AgentRecord        | {"data":[@]} | GET /v1/agents?identifier=conv_1&limit=5
agents.get                 | AgentRecord        | {"data":@}   | GET /v1/agents/a
agents.update              | AgentRecord        | {"data":@}   | PATCH /v1/agents/a {"devBridgeActive":true}
agents.setBridge           | AgentRecord        | {"data":@}   | PUT /v1/agents/a/bridge {"devBridgeActive":true}
agents.delete              |                    | {}           | DELETE /v1/agents/a?deleteFromProvider=true
agents.link                | AgentLink          | {"data":@}   | POST /v1/agents/a/integrations {"integrationIdentifier":"i"}
agents.linkProvider        | AgentLink          | {"data":@}   | POST /v1/agents/a/integrations {"providerId":"p"}
agents.listLinks           | AgentLink          | {"data":[@]} | GET /v1/agents/a/integrations?integrationIdentifier=i&limit=5
agents.relink              | AgentLink          | {"data":@}   | PATCH /v1/agents/a/integrations/l {"integrationIdentifier":"i"}
agents.unlink              |                    | {}           | DELETE /v1/agents/a/integrations/l
agents.sendWelcome         | WelcomeResult      | {"data":@}   | POST /v1/agents/a/welcome-message {"integrationIdentifier":"i","conversationId":"c"}
agents.draft               | AgentDraft         | {"data":@}   | POST /v1/agents/generate {"prompt":"Triage issues"}
agents.connector           | Connector          | {"data":@}   | POST /v1/integrations {"providerId":"anthropic","kind":"agent","name":"n","active":true,"credentials":{"apiKey":"sk-one","region":"r","externalWorkspaceId":"w","externalEnvironmentId":"e"}}
agents.verifyCredentials   |                    | {"data":{}}  | POST /v1/agents/verify-credentials {"apiKey":"sk-one","region":"r","externalWorkspaceId":"w","providerId":"anthropic"}
agents.runtimeConfig       | RuntimeConfig      | {"data":@}   | GET /v1/agents/a/runtime/config
agents.updateRuntimeConfig | RuntimeConfig      | {"data":@}   | PATCH /v1/agents/a/runtime/config {"model":"m"}
agents.mcpServers          | McpEnablement      | {"data":[@]} | GET /v1/agents/a/mcp-servers
agents.enableMcpServer     | McpEnablement      | {"data":@}   | POST /v1/agents/a/mcp-servers {"mcpId":"exa"}
agents.disableMcpServer    |                    | {}           | DELETE /v1/agents/a/mcp-servers/exa
agents.replaceMcpServers   | McpReplacement     | @            | PUT /v1/agents/a/mcp-servers {"mcpIds":["exa"]}
agents.authorizeMcpServer  | McpAuthorization   | {"data":@}   | POST /v1/agents/a/mcp-servers/exa/oauth/url {"subscriberId":"s","conversationId":"c"}
agents.mcpConnection       | McpConnection      | {"data":@}   | GET /v1/agents/a/mcp-servers/exa/connection?subscriberId=s
agents.providerVault       | ProviderVault      | {"data":@}   | POST /v1/agents/a/mcp-servers/exa/provider-vault
agents.demoQuota           | DemoQuota          | {"data":@}   | GET /v1/agents/a/demo-quota
agents.migrateRuntime      | RuntimeMigration   | {"data":@}   | POST /v1/agents/a/migrate-runtime {"integrationId":"c1"}
agents.workflows           | AgentWorkflow      | {"data":{"workflows":[@]}} | GET /v1/agents/a/usage
agents.conversationUsage   | ConversationUsage  | {"data":@}   | GET /v1/agents/usage/conversations
skills.upload              | UploadedSkill      | {"data":{"skills":[@]}} | POST /v1/agents/skills {"integrationId":"c1","source":{"type":"github-repo","repo":"o/r","skills":["f"]}}
conversations.list         | ConversationRecord | {"data":[@]} | GET /v1/conversations?limit=5&status=active
conversations.get          | ConversationRecord | {"data":@}   | GET /v1/conversations/conv_1
conversations.update       | ConversationRecord | {"data":@}   | PATCH /v1/conversations/conv_1 {"title":"t"}
conversations.delete       |                    | {}           | DELETE /v1/conversations/conv_1
conversations.activities   | Activity           | {"data":[@]} | GET /v1/conversations/conv_1/activities?limit=5&orderBy=createdAt&orderDirection=ASC
"#;

pub fn methods() -> impl Iterator<Item = Method> {
    TABLE.trim().lines().map(|line| {
        let cells = Vec::from_iter(line.split('|').map(str::trim));
        Method { name: cells[0], schema: cells[1], envelope: cells[2], request: cells[3] }
    })
}

impl Method {
    /// Calls it on a server that answers `responses` in turn, and returns the results.
    pub async fn answered(&self, responses: &[Value]) -> (Server, Vec<Value>) {
        let script = responses.iter().flat_map(|response| {
            // A connector is looked for first, and again if the new one has no id.
            let is_connector = self.name == "agents.connector";
            let lacks_id = is_connector && !response["_id"].is_string();
            let wrapped = self.envelope.replace('@', &response.to_string());
            let answer = Step::text(200, wrapped);
            [is_connector.then(|| data(json!([]))), Some(answer), lacks_id.then(|| data(json!([])))]
        });
        let server = Server::start(script.flatten()).await;
        let client = builder(&server.url)
            .secret_key("")
            .bearer_token("token")
            .environment_id(ENVIRONMENT)
            .build()
            .unwrap();
        let mut results = Vec::new();
        for response in responses {
            let result =
                self.call(&client).await.unwrap_or_else(|error| panic!("{}: {error} {response}", self.name));
            results.push(if self.envelope.contains('[') { result[0].clone() } else { result });
        }
        (server, results)
    }

    async fn call(&self, client: &Client) -> Result<Value> {
        let update = match self.name {
            "agents.updateRuntimeConfig" => json!({ "model": "m" }),
            "conversations.update" => json!({ "title": "t" }),
            _ => json!({ "devBridgeActive": true }),
        };
        let arguments = json!({
            "agentId": "a", "linkId": "l", "mcpId": "exa", "mcpIds": ["exa"], "subscriberId": "s",
            "conversationId": "c", "integrationId": "c1", "integrationIdentifier": "i", "providerId": "p",
            "identifier": "conv_1", "prompt": "Triage issues", "deleteFromProvider": true, "pageSize": 5,
            "provider": "anthropic", "name": "n", "apiKey": "sk-one", "region": "r", "workspaceId": "w",
            "environmentId": "e", "agent": { "name": "A", "identifier": "a" }, "filter": { "status": "active" },
            "update": update,
            "source": { "type": "github-repo", "repo": "o/r", "skills": ["f"] },
        });
        if !self.request.contains("limit=") {
            return host::manage(client, self.name, arguments).await;
        }
        let mut pages = host::list(client, self.name, arguments)?;
        let rows = pages.next_page().await?;
        assert!(pages.next_page().await?.is_empty());
        Ok(rows.into())
    }
}

#[tokio::test]
async fn each_method_sends_its_arguments_to_its_route() {
    for method in methods() {
        let (server, results) = method.answered(&[json!({ "_id": "1" })]).await;
        let request = server.requests().pop().unwrap();
        assert_eq!(format!("{} {}", request.line, request.body).trim_end(), method.request);
        assert_eq!(request.headers["novu-environment-id"], ENVIRONMENT);
        assert_eq!(results[0].is_null(), method.schema.is_empty(), "{}", method.name);
    }
}

#[tokio::test]
async fn a_wrong_name_or_argument_is_named_and_a_key_is_not() {
    let server = Server::start([data(json!([]))]).await;
    let client = server.client();
    let refusal = async |method, arguments| host::manage(&client, method, arguments).await.unwrap_err();
    assert_mentions(refusal("skills.list", json!({})).await, "no method `skills.list`");
    assert_eq!(broken(refusal("agents.get", json!({})).await), ["wrong-type at agentId"]);
    let error = refusal("agents.connector", json!({ "provider": "anthropic", "apiKey": ["sk-one"] })).await;
    assert!(!format!("{error:?}").contains("sk-one"));
    assert_eq!(broken(error), ["wrong-type at apiKey"]);
    assert_mentions(host::list(&client, "agents.get", json!({})).err().unwrap(), "no method");

    host::list(&client, "conversations.list", json!({})).unwrap().next_page().await.unwrap();
    assert_eq!(server.requests()[0].line, "GET /v1/conversations?limit=100");
}
