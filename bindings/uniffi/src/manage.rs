//! Management. Only Kotlin has it, which cancels a call by dropping it.

use novu_agents::{
    Activity, AgentDraft, AgentLink, AgentRecord, AgentUpdate, AgentWorkflow, BridgeUpdate, Connector,
    ConnectorOptions, ConnectorProvider, ConversationFilter, ConversationRecord, ConversationUpdate,
    ConversationUsage, DemoQuota, McpAuthorization, McpConnection, McpEnablement, McpReplacement, NewAgent,
    Paged, ProviderVault, RuntimeConfig, RuntimeConfigUpdate, RuntimeMigration, SkillSource, UploadedSkill,
    WelcomeResult,
};

use crate::client::NativeClient;
use crate::error::Result;
use crate::reader::Reader;
use crate::task::run;

#[derive(uniffi::Record)]
pub struct NativeConnectorOptions {
    provider: ConnectorProvider,
    name: Option<String>,
    api_key: Option<String>,
    region: Option<String>,
    workspace_id: Option<String>,
    environment_id: Option<String>,
}

impl From<NativeConnectorOptions> for ConnectorOptions {
    fn from(given: NativeConnectorOptions) -> Self {
        let options = given.name.into_iter().fold(Self::new(given.provider), Self::name);
        let options = given.api_key.into_iter().fold(options, Self::api_key);
        let options = given.region.into_iter().fold(options, Self::region);
        let options = given.workspace_id.into_iter().fold(options, Self::workspace_id);
        given.environment_id.into_iter().fold(options, Self::environment_id)
    }
}

#[uniffi::export]
fn native_skill_from_path(path: String) -> Result<SkillSource> {
    Ok(SkillSource::from_path(path)?)
}

/// Each line is an exported method, and the call on the client that it stands for.
macro_rules! calls {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty = $group:ident.$method:ident $given:tt;)*) => {
        #[uniffi::export]
        impl NativeClient {
            $(async fn $name(&self, $($argument: $type),*) -> Result<$result> {
                let group = self.0.$group();
                run(None, async move { Ok(group.$method $given.await?) }).await
            })*
        }
    };
}

calls! {
    create_agent(agent: NewAgent) -> AgentRecord = agents.create(agent);
    get_agent(id: String) -> AgentRecord = agents.get(&id);
    update_agent(id: String, update: AgentUpdate) -> AgentRecord = agents.update(&id, update);
    set_bridge(id: String, update: BridgeUpdate) -> AgentRecord = agents.set_bridge(&id, update);
    delete_agent(id: String, from_provider: bool) -> () = agents.delete(&id, from_provider);
    link(id: String, integration: String) -> AgentLink = agents.link(&id, &integration);
    link_provider(id: String, provider: String) -> AgentLink = agents.link_provider(&id, &provider);
    relink(id: String, link: String, integration: String) -> AgentLink =
        agents.relink(&id, &link, &integration);
    unlink(id: String, link: String) -> () = agents.unlink(&id, &link);
    send_welcome(id: String, integration: String, conversation: Option<String>) -> WelcomeResult =
        agents.send_welcome(&id, &integration, conversation.as_deref());
    draft_agent(prompt: String) -> AgentDraft = agents.draft(&prompt);
    connector(options: NativeConnectorOptions) -> Connector = agents.connector(&options.into());
    verify_credentials(options: NativeConnectorOptions) -> () = agents.verify_credentials(&options.into());

    runtime_config(id: String) -> RuntimeConfig = agents.runtime_config(&id);
    update_runtime_config(id: String, update: RuntimeConfigUpdate) -> RuntimeConfig =
        agents.update_runtime_config(&id, update);
    mcp_servers(id: String) -> Vec<McpEnablement> = agents.mcp_servers(&id);
    enable_mcp_server(id: String, mcp: String) -> McpEnablement = agents.enable_mcp_server(&id, &mcp);
    disable_mcp_server(id: String, mcp: String) -> () = agents.disable_mcp_server(&id, &mcp);
    replace_mcp_servers(id: String, mcps: Vec<String>) -> McpReplacement =
        agents.replace_mcp_servers(&id, mcps);
    authorize_mcp_server(id: String, mcp: String, subscriber: String, conversation: Option<String>)
        -> McpAuthorization = agents.authorize_mcp_server(&id, &mcp, &subscriber, conversation.as_deref());
    mcp_connection(id: String, mcp: String, subscriber: String) -> Option<McpConnection> =
        agents.mcp_connection(&id, &mcp, &subscriber);
    provider_vault(id: String, mcp: String) -> ProviderVault = agents.provider_vault(&id, &mcp);
    demo_quota(id: String) -> DemoQuota = agents.demo_quota(&id);
    migrate_runtime(id: String, integration: String) -> RuntimeMigration =
        agents.migrate_runtime(&id, &integration);
    workflows(id: String) -> Vec<AgentWorkflow> = agents.workflows(&id);
    conversation_usage() -> ConversationUsage = agents.conversation_usage();

    get_conversation(identifier: String) -> ConversationRecord = conversations.get(&identifier);
    update_conversation(identifier: String, update: ConversationUpdate) -> ConversationRecord =
        conversations.update(&identifier, update);
    delete_conversation(identifier: String) -> () = conversations.delete(&identifier);
    upload_skills(integration: String, source: SkillSource) -> Vec<UploadedSkill> =
        skills.upload(&integration, source);
}

/// UniFFI has no generic objects, so each kind of row has a reader of its own.
macro_rules! row_readers {
    ($($name:ident: $row:ty,)*) => {$(
        #[derive(uniffi::Object)]
        pub struct $name(Reader<$row>);

        impl $name {
            /// A negative size becomes zero, which the first read refuses.
            fn new(rows: Paged<$row>, page_size: Option<i32>) -> Self {
                let page_size = page_size.map(|size| size.max(0).unsigned_abs());
                Self(Reader::new(page_size.into_iter().fold(rows, Paged::page_size)))
            }
        }

        #[uniffi::export]
        impl $name {
            async fn next(&self) -> Result<Option<$row>> {
                self.0.next(None).await
            }
        }
    )*};
}

row_readers! {
    AgentRows: AgentRecord,
    LinkRows: AgentLink,
    ConversationRows: ConversationRecord,
    ActivityRows: Activity,
}

#[uniffi::export]
impl NativeClient {
    fn list_agents(&self, identifier: Option<String>, page_size: Option<i32>) -> AgentRows {
        AgentRows::new(self.0.agents().list(identifier.as_deref()), page_size)
    }

    fn list_links(&self, id: String, integration: Option<String>, page_size: Option<i32>) -> LinkRows {
        LinkRows::new(self.0.agents().list_links(&id, integration.as_deref()), page_size)
    }

    fn list_conversations(&self, filter: ConversationFilter, page_size: Option<i32>) -> ConversationRows {
        ConversationRows::new(self.0.conversations().list(filter), page_size)
    }

    fn list_activities(&self, identifier: String, page_size: Option<i32>) -> ActivityRows {
        ActivityRows::new(self.0.conversations().activities(&identifier), page_size)
    }
}
