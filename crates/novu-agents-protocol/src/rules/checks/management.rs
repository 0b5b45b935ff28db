//! Agents, their managed runtime, skills, and changes to a conversation.

use std::collections::HashSet;

use serde_json::Value;

use super::{elements, text};
use crate::limits::{
    AGENT_NAME_UNITS, DRAFT_PROMPT_UNITS, GITHUB_SKILLS, MCP_SERVERS, METADATA_BYTES, SKILL_UNITS,
};
use crate::management::BUILT_IN_TOOLS;
use crate::rules::json::size_up_to;
use crate::rules::report::{Path, Report};
use crate::rules::shape::Object;
use crate::text::{is_blank, is_web_url};

const AGENT_IDENTIFIER_CHARS: usize = 60;

/// JavaScript's length, counted no further than one past `limit`.
fn units(text: &str, limit: usize) -> usize {
    text.encode_utf16().take(limit + 1).count()
}

pub(crate) fn new_agent(agent: &mut Object, path: &Path, report: &mut Report) {
    name(agent, path, report);
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if text(agent, "identifier").is_some_and(|id| !id.is_empty() && !id.split(['-', '_', '.']).all(is_word)) {
        let message =
            "must be ASCII letters and digits, in words joined by one `-`, `_` or `.` (as in `support-bot`)";
        report.add("agent-identifier", &path.member("identifier"), message);
    } else if text(agent, "identifier").is_some_and(|id| id.len() > AGENT_IDENTIFIER_CHARS) {
        report.add("agent-identifier", &path.member("identifier"), "is over 60 characters; shorten it");
    }
    match (agent.contains_key("managedRuntime"), text(agent, "runtime")) {
        (true, None) => drop(agent.entry("runtime").or_insert("managed".into())),
        (has_settings, Some(runtime)) if has_settings != (runtime == "managed") => {
            let message = "must be `managed` exactly when there is a `managedRuntime`; leave it out";
            report.add("agent-runtime", &path.member("runtime"), message);
        }
        _ => {}
    }
}

fn name(agent: &Object, path: &Path, report: &mut Report) {
    if text(agent, "name").is_some_and(|name| units(name, AGENT_NAME_UNITS) > AGENT_NAME_UNITS) {
        report.add("agent-name", &path.member("name"), "is over 60 characters; shorten it");
    }
}

fn changes_something(update: &Object, path: &Path, report: &mut Report) {
    if update.is_empty() {
        report.add("no-action", path, "changes nothing; give at least one member");
    }
}

pub(crate) fn conversation_update(update: &mut Object, path: &Path, report: &mut Report) {
    changes_something(update, path, report);
    if update.get("metadata").is_some_and(|metadata| size_up_to(metadata, METADATA_BYTES) > METADATA_BYTES) {
        let message = "is over 64 KiB; store the data elsewhere, and its id here";
        report.add("metadata-size", &path.member("metadata"), message);
    }
}

pub(crate) fn agent_update(update: &mut Object, path: &Path, report: &mut Report) {
    changes_something(update, path, report);
    name(update, path, report);
    for member in ["bridgeUrl", "devBridgeUrl"] {
        if text(update, member).is_some_and(|url| !url.is_empty() && !is_web_url(url)) {
            report.add(
                "bridge-url",
                &path.member(member),
                "must be a full URL that starts with https:// or http://",
            );
        }
    }
}

/// Novu's docs say that all tools start on, and its server turns on none, so the list is always sent.
pub(crate) fn managed_runtime(runtime: &mut Object, path: &Path, report: &mut Report) {
    let tools = runtime.entry("tools").or_insert_with(|| BUILT_IN_TOOLS.as_slice().into());
    for unknown in
        elements(Some(tools)).iter().filter_map(Value::as_str).filter(|tool| !BUILT_IN_TOOLS.contains(tool))
    {
        let unknown = crate::text::excerpt(unknown, 40);
        tracing::warn!(
            "`{unknown}` is no built-in tool that we know of, and Novu ignores an id that it does not know"
        );
    }
    mcp_ids(elements(runtime.get("mcpServers")), &path.member("mcpServers"), report);
}

pub(crate) fn mcp_server_list(list: &mut Object, path: &Path, report: &mut Report) {
    mcp_ids(elements(list.get("mcpIds")), &path.member("mcpIds"), report);
}

fn mcp_ids(ids: &[Value], path: &Path, report: &mut Report) {
    if ids.len() > MCP_SERVERS {
        report.add(
            "mcp-max-count",
            path,
            format!("has {} servers; an agent may have {MCP_SERVERS}", ids.len()),
        );
    }
    let mut seen = HashSet::new();
    for (index, _) in ids.iter().enumerate().filter(|(_, id)| id.as_str().is_some_and(|id| !seen.insert(id)))
    {
        report.add("mcp-duplicate", &path.element(index), "is in the list twice; remove one");
    }
}

pub(crate) fn credentials_check(credentials: &mut Object, path: &Path, report: &mut Report) {
    if text(credentials, "providerId") == Some("anthropic-aws") {
        for member in
            ["region", "externalWorkspaceId"].into_iter().filter(|member| !credentials.contains_key(*member))
        {
            report.add("required", &path.member(member), "is missing; Claude on AWS needs it");
        }
    }
}

pub(crate) fn draft_request(request: &mut Object, path: &Path, report: &mut Report) {
    if text(request, "prompt")
        .is_some_and(|prompt| !DRAFT_PROMPT_UNITS.contains(&units(prompt, *DRAFT_PROMPT_UNITS.end())))
    {
        report.add("draft-prompt", &path.member("prompt"), "must be from 8 to 2,000 characters");
    }
}

pub(crate) fn inline_skill(skill: &mut Object, path: &Path, report: &mut Report) {
    let Some(content) = text(skill, "content").filter(|content| !content.is_empty()) else { return };
    let problem = if units(content, SKILL_UNITS) > SKILL_UNITS {
        Some("is over 262,144 characters; shorten it, or upload it from GitHub")
    } else {
        front_matter_problem(content)
    };
    if let Some(message) = problem {
        report.add("skill-content", &path.member("content"), message);
    }
}

fn front_matter_problem(content: &str) -> Option<&'static str> {
    let mut lines = content.trim_start_matches('\u{feff}').lines().map(str::trim_end);
    if lines.next() != Some("---") {
        return Some("must open with front matter: a first line `---`, then `name: …`, then `---`");
    }
    if !lines.clone().any(|line| line == "---") {
        return Some("has front matter that never ends; close it with a line `---`");
    }
    let name = lines.take_while(|line| *line != "---").find_map(|line| line.strip_prefix("name:"));
    let is_nameless = name
        .map(str::trim)
        .is_none_or(|name| name.starts_with('#') || is_blank(name.trim_matches(['"', '\''])));
    is_nameless.then_some("has no name; add a line such as `name: refunds` to its front matter")
}

pub(crate) fn github_url_skill(skill: &mut Object, path: &Path, report: &mut Report) {
    let is_folder = |url: &str| {
        let segments: Vec<_> =
            url.strip_prefix("https://github.com/")?.trim_end_matches('/').splitn(4, '/').collect();
        matches!(segments[..], [owner, repo] | [owner, repo, "tree", _] if !owner.is_empty() && !repo.is_empty()).then_some(())
    };
    if text(skill, "url").is_some_and(|url| !url.is_empty() && is_folder(url).is_none()) {
        let message = "must be https://github.com/owner/repo, or a folder of it under /tree/; link to the skill's folder, not to a file";
        report.add("skill-source", &path.member("url"), message);
    }
}

pub(crate) fn github_repo_skills(skills: &mut Object, path: &Path, report: &mut Report) {
    let is_repo = |repo: &str| repo.split('/').map(str::is_empty).eq([false, false]);
    if text(skills, "repo").is_some_and(|repo| !repo.is_empty() && !is_repo(repo)) {
        report.add("skill-source", &path.member("repo"), "must be `owner/repo`");
    }
    if skills
        .get("skills")
        .and_then(Value::as_array)
        .is_some_and(|names| !GITHUB_SKILLS.contains(&names.len()))
    {
        report.add("skill-source", &path.member("skills"), "must name from 1 to 50 folders");
    }
}
