//! The AI provider, as far as Novu's routes show it. The emulator calls none.

use serde_json::{Value, json};

use super::{Call, cut, data, length, slug};
use crate::api_error::{ApiError, ApiResult};
use crate::json::LooseJson;
use crate::managed::catalog;
use crate::world::{DEMO_PROVIDER, Integration, World};

const AWS_PROVIDER: &str = "anthropic-aws";

fn needed_credentials(provider_id: &str) -> &'static [&'static str] {
    match provider_id {
        DEMO_PROVIDER => &[],
        AWS_PROVIDER => &["apiKey", "region", "externalWorkspaceId"],
        _ => &["apiKey"],
    }
}

/// The provider accepts any key that does not say that it is invalid.
fn sign_in(call: &Call, provider_id: &str, credentials: &Value) -> Result<(), ApiError> {
    call.reach_provider(provider_id)?;
    if credentials["apiKey"].as_str().is_some_and(|key| key.contains("invalid")) {
        return Err(ApiError::provider(401, provider_id));
    }
    Ok(())
}

/// The connector with this database id, once its provider has accepted it.
pub(super) fn connect<'w>(world: &'w World, call: &Call, id: &str) -> Result<&'w Integration, ApiError> {
    let missing = || ApiError::new(404, format!("Integration {id:?} was not found"));
    let connector = world.integrations.get(id).ok_or_else(missing)?;
    let (provider_id, credentials) = (&connector.provider_id, &connector.credentials);
    if let Some(name) =
        needed_credentials(provider_id).iter().find(|name| credentials[name].non_blank().is_none())
    {
        return Err(ApiError::new(422, format!("The integration's credentials have no {name}")));
    }
    sign_in(call, provider_id, credentials).map(|()| connector)
}

pub(super) fn verify(_: &mut World, call: &Call) -> ApiResult {
    let provider_id = call.text("providerId");
    call.check(|problems, body| {
        problems.ids(body, &["providerId"]);
        problems.one_of(&body.member("providerId"), &["anthropic", AWS_PROVIDER]);
        problems.ids(body, needed_credentials(provider_id));
    })?;
    sign_in(call, provider_id, call.body)?;
    data(json!({"valid": true}))
}

/// With no model to ask, the draft is the prompt itself and the ids that it mentions.
pub(super) fn generate(_: &mut World, call: &Call) -> ApiResult {
    let prompt = call.text("prompt");
    call.check(|problems, body| {
        problems.require(
            &body.member("prompt"),
            (8..=2000).contains(&length(prompt)),
            "must be 8 to 2000 characters",
        );
        problems.one_of(&body.member("runtime"), &["self-hosted", "managed"]);
    })?;
    let slug = slug(prompt);
    let mut words: Vec<_> = slug.split('-').filter(|_| call.body["runtime"] != "self-hosted").collect();
    words.sort_unstable();
    words.dedup();
    let title: Vec<_> = slug
        .split('-')
        .filter(|word| !word.is_empty())
        .take(2)
        .map(|word| cut(word, 20))
        .chain(["agent".into()])
        .collect();
    let skills = catalog::SKILLS.iter().filter(|id| words.contains(id)).map(|id| json!({"skillId": id}));
    data(json!({
        "name": title.join(" "),
        "identifier": title.join("-"),
        "systemPrompt": prompt,
        "tools": if words.is_empty() { &[][..] } else { &["web_fetch", "web_search"] },
        "mcpServers": words.iter().filter(|word| catalog::auth_mode(word) == Some("dcr") || **word == "github").collect::<Vec<_>>(),
        "skills": skills.collect::<Vec<_>>(),
    }))
}
