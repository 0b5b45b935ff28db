//! An agent as a person describes it. These types are the format of `agent.toml`: never remove a key
//! or change its meaning, and make each new one optional. An editor shows their doc comments.

use novu_agents::{AgentDraft, ManagedRuntimeSpec, NewAgent, SkillRef, Violation};
use novu_agents_protocol::management::{BUILT_IN_TOOLS, new_agent};
use novu_agents_protocol::text::{is_blank, is_web_url};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

/// One of Novu's agents.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    /// The name that people see.
    pub name: String,
    /// The agent's id in code and in URLs, such as `support-bot`.
    pub identifier: String,
    /// What the agent is for.
    pub description: Option<String>,
    /// Where Novu sends the events of an agent that your own bridge runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bridge_url: Option<String>,
    /// Whether people who are not yet subscribers may talk to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subscriber_access: Option<String>,
    /// The identifiers of the integrations to link it to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
    /// How Novu runs the agent. Without this table, your own bridge runs it.
    pub managed: Option<Managed>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [managed] table")]
pub struct Managed {
    /// Such as `anthropic`, `anthropic-aws` or `novu-anthropic`.
    pub provider: String,
    /// The connector's name. The default is any active one of the provider.
    pub connector: Option<String>,
    /// The default is Novu's.
    pub model: Option<String>,
    /// The model's instructions.
    pub system_prompt: Option<String>,
    /// The built-in tools. Without this key, all are on.
    pub tools: Option<Vec<String>>,
    /// Ids from Novu's catalogue.
    #[serde(serialize_with = "or_empty")]
    pub mcp_servers: Option<Vec<String>>,
    /// Each as `anthropic:ID` or `custom:ID`, optionally with `@VERSION`.
    #[serde(serialize_with = "or_empty")]
    pub skills: Option<Vec<String>>,
}

fn or_empty<S: Serializer>(list: &Option<Vec<String>>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(list.iter().flatten())
}

impl Managed {
    pub fn skill_refs(&self) -> Option<Vec<SkillRef>> {
        Some(self.skills.as_ref()?.iter().filter_map(|skill| parse_skill(skill)).collect())
    }
}

impl Definition {
    /// The request for Novu. Only a managed agent has a use for `connector_id`.
    pub fn request(&self, connector_id: &str) -> NewAgent {
        let mut agent = NewAgent::new(&self.name, &self.identifier);
        agent.description.clone_from(&self.description);
        agent.managed_runtime = self.managed.as_ref().map(|managed| {
            let mut runtime = ManagedRuntimeSpec::new(managed.provider.as_str(), connector_id);
            runtime.model.clone_from(&managed.model);
            runtime.system_prompt.clone_from(&managed.system_prompt);
            runtime.tools = managed.tools.clone().map(|tools| tools.into_iter().map(Into::into).collect());
            runtime.mcp_servers = managed.mcp_servers.clone().unwrap_or_default();
            runtime.skills = managed.skill_refs().unwrap_or_default();
            runtime
        });
        agent
    }

    /// Every broken rule, at its key, such as `managed.mcp_servers[2]`. Nothing is sent.
    pub fn violations(&self) -> Vec<Violation> {
        let mut violations = new_agent(self.request("not yet known").into()).err().unwrap_or_default();
        for violation in &mut violations {
            let renames = [
                ("$.", ""),
                ("managedRuntime", "managed"),
                ("mcpServers", "mcp_servers"),
                ("providerId", "provider"),
            ];
            violation.path =
                renames.iter().fold(violation.path.clone(), |path, (wire, key)| path.replace(wire, key));
        }
        violations.extend(self.setting_violations());
        let Some(managed) = &self.managed else { return violations };
        if managed.provider.is_empty() {
            violations.push(Violation::new("required", "managed.provider", "is empty; give it a value"));
        }
        for (index, _) in
            managed.skills.iter().flatten().enumerate().filter(|(_, skill)| parse_skill(skill).is_none())
        {
            let message = "must be TYPE:ID or TYPE:ID@VERSION, as in `anthropic:pdf` or `custom:skill_01`";
            violations.push(Violation::new("skill-reference", format!("managed.skills[{index}]"), message));
        }
        violations
    }

    /// Of the keys that are sent only once the agent exists.
    fn setting_violations(&self) -> Vec<Violation> {
        let mut violations = Vec::new();
        let bridge_url = self.bridge_url.as_deref().filter(|url| !url.is_empty());
        if bridge_url.is_some() && self.managed.is_some() {
            let message = "is of no use to a managed agent; remove it, or the [managed] table";
            violations.push(Violation::new("agent-runtime", "bridge_url", message));
        } else if bridge_url.is_some_and(|url| !is_web_url(url) || url.contains(char::is_whitespace)) {
            let message = "must be a full URL with no spaces, as in https://example.com/api/novu";
            violations.push(Violation::new("bridge-url", "bridge_url", message));
        }
        if self.subscriber_access.as_deref().is_some_and(|access| !matches!(access, "open" | "restricted")) {
            violations.push(Violation::new(
                "wrong-type",
                "subscriber_access",
                "must be `open` or `restricted`",
            ));
        }
        for (index, _) in self.links.iter().enumerate().filter(|(_, link)| is_blank(link)) {
            violations.push(Violation::new(
                "required",
                format!("links[{index}]"),
                "is empty; give it a value",
            ));
        }
        violations
    }

    /// What Novu would ignore. It is not refused, because Novu may have added a tool.
    pub fn warnings(&self) -> Vec<Violation> {
        let tools = self.managed.iter().flat_map(|managed| managed.tools.iter().flatten()).enumerate();
        let doubt = |(index, tool)| {
            let message =
                format!("is `{tool}`, which Novu may ignore; the tools are {}", BUILT_IN_TOOLS.join(", "));
            Violation::new("unknown-tool", format!("managed.tools[{index}]"), message)
        };
        tools.filter(|(_, tool)| !BUILT_IN_TOOLS.contains(&tool.as_str())).map(doubt).collect()
    }
}

fn parse_skill(text: &str) -> Option<SkillRef> {
    let (owner, rest) = text.split_once(':')?;
    let (id, version) = rest.split_once('@').map_or((rest, None), |(id, version)| (id, Some(version)));
    let is_word = |word: &str| !word.is_empty() && !word.contains(char::is_whitespace);
    let mut skill = SkillRef::new(owner, id);
    skill.version = version.map(String::from);
    (is_word(owner) && is_word(id) && version.is_none_or(is_word)).then_some(skill)
}

impl From<&AgentDraft> for Definition {
    fn from(draft: &AgentDraft) -> Self {
        let managed = Managed {
            provider: "novu-anthropic".into(),
            connector: None,
            model: None,
            system_prompt: Some(draft.system_prompt.clone()),
            tools: Some(draft.tools.iter().map(ToString::to_string).collect()),
            mcp_servers: Some(draft.mcp_servers.clone()),
            skills: Some(draft.skills.iter().map(|skill| format!("anthropic:{}", skill.skill_id)).collect()),
        };
        Self {
            name: draft.name.clone(),
            identifier: draft.identifier.clone(),
            managed: Some(managed),
            ..Self::default()
        }
    }
}
