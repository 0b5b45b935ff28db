//! An agent's settings and links.

use futures_util::TryStreamExt;
use novu_agents::{AgentLink, AgentRecord, ManagedRuntime};

use super::report::{Finding, argument, quoted};
use super::{Novu, bridge, check_failed, read};
use crate::manage::{OWN_PROVIDERS, WEB_CHAT, supports_conversations};

pub async fn check(novu: &Novu, agent: &AgentRecord) -> Vec<Finding> {
    let mut findings = state(agent);
    match novu.client.agents().list_links(&agent.identifier, None).try_collect::<Vec<_>>().await {
        Ok(links) => {
            findings.extend(channels(novu, agent, &links));
            findings.push(access(novu, agent, &links));
        }
        Err(error) => findings.push(check_failed("links", &error)),
    }
    match &agent.managed_runtime {
        Some(runtime) => findings.push(connector(novu, runtime).await),
        None => findings.extend(bridge::check(novu, agent).await),
    }
    findings.into_iter().map(|finding| finding.about(&agent.identifier)).collect()
}

fn state(agent: &AgentRecord) -> Vec<Finding> {
    let mut findings = vec![if agent.active {
        Finding::ok("active", "It is active.")
    } else {
        let fix = format!("Run `novu-agents agents update {} --active true`.", argument(&agent.identifier));
        Finding::problem("active", "It is inactive.", fix)
    }];
    if agent.exceeds_plan_limit == Some(true) {
        let message = "It is past the number of agents in your plan, so Novu keeps it silent.";
        findings.push(Finding::problem(
            "plan",
            message,
            "Deactivate or delete another agent, or change the plan.",
        ));
    }
    findings
}

fn channels(novu: &Novu, agent: &AgentRecord, links: &[AgentLink]) -> Vec<Finding> {
    let id = argument(&agent.identifier);
    let (mut findings, mut working) = (Vec::new(), Vec::new());
    for link in links {
        let (integration, name) = (&link.integration, quoted(&link.integration.identifier));
        let mut warn = |fault: &str, fix: &str| {
            findings.push(Finding::warning("links", format!("Its link to {name} {fault}."), fix));
        };
        if !supports_conversations(integration) {
            warn("carries no conversations", "Link one that `novu-agents integrations list` shows.");
            continue;
        }
        if link.exceeds_plan_limit == Some(true) {
            warn("is past the number of channels in your plan", "Remove another link, or change the plan.");
            continue;
        }
        let is_novus_own = OWN_PROVIDERS.contains(&integration.provider_id.as_str());
        if !integration.active {
            warn("has an inactive integration", "Turn it on under Integrations in Novu's dashboard.");
            // Release 3.19.0 looks at that flag only for its own channels.
            if is_novus_own {
                continue;
            }
        } else if link.connected_at.is_none() && !is_novus_own {
            let fix = "Write to the agent there. If it stays silent, check the webhook URL at that platform.";
            findings.push(Finding::note("links", format!("No message has arrived over {name} yet."), fix));
        }
        working.push(name);
    }
    let summary = if working.is_empty() {
        let fix = format!(
            "Run `novu-agents agents link {id} --provider {WEB_CHAT}`, or link one that `novu-agents integrations list` shows."
        );
        Finding::problem("links", "It is linked to no working channel.", in_development(novu, fix))
    } else {
        Finding::ok("links", format!("It is linked to {}.", working.join(", ")))
    };
    findings.insert(0, summary);
    findings
}

fn access(novu: &Novu, agent: &AgentRecord, links: &[AgentLink]) -> Finding {
    let open = format!(
        "To let anyone write, run `novu-agents agents update {} --subscriber-access open`.",
        argument(&agent.identifier)
    );
    let open = in_development(novu, open);
    let has_only_web_chat =
        !links.is_empty() && links.iter().all(|link| link.integration.provider_id == WEB_CHAT);
    match agent.behavior.subscriber_access.as_ref().map(|access| access.as_str()) {
        None | Some("open") => Finding::ok("access", "Anyone may write to it."),
        Some("restricted") if has_only_web_chat => {
            Finding::ok("access", "Only subscribers may write to it, which everyone in web chat is.")
        }
        Some("restricted") => Finding::warning(
            "access",
            "It is restricted, as a new agent is: a user who is linked to no subscriber gets a notice, and no answer.",
            open,
        ),
        Some(other) => {
            Finding::note("access", format!("Who may write to it is set by {}.", quoted(other)), open)
        }
    }
}

fn in_development(novu: &Novu, fix: String) -> String {
    if novu.is_production() {
        format!("{fix} Do that with the development key, and publish the agent.")
    } else {
        fix
    }
}

async fn connector(novu: &Novu, runtime: &ManagedRuntime) -> Finding {
    let integrations = match read(&novu.client, "/v1/integrations").await {
        Ok(integrations) => integrations,
        Err(error) => return check_failed("connector", &error),
    };
    let fix = "Turn it on in Novu's dashboard, or make the agent again with another connector.";
    let mut rows = integrations.as_array().into_iter().flatten();
    let Some(found) = rows.find(|row| row["_id"] == runtime.integration_id) else {
        return Finding::problem(
            "connector",
            "Its connector is gone.",
            "Make the agent again with another connector.",
        );
    };
    let name = quoted(found["name"].as_str().unwrap_or_default());
    if found["active"] == true {
        Finding::ok("connector", format!("Novu runs it on the connector {name}."))
    } else {
        Finding::warning("connector", format!("Its connector {name} is inactive."), fix)
    }
}
