//! The routes that Novu keeps for a dashboard user.

use std::collections::HashSet;

use anyhow::{Context, Result};
use novu_agents::ErrorKind;
use reqwest::Method;
use serde_json::Value;

use super::Skipped;
use crate::Novu;

facts![
    a_token_without_an_environment_gets_422,
    the_client_finds_the_environment_by_its_key,
    a_token_may_come_from_a_function_with_its_environment_named,
    a_token_lists_the_integrations_of_every_environment,
    a_secret_key_is_refused_on_a_dashboard_route,
];

fn token(novu: &Novu) -> Result<String> {
    novu.settings.bearer_token.clone().context(Skipped("needs NOVU_BEARER_TOKEN"))
}

async fn a_token_without_an_environment_gets_422(novu: &Novu) -> Result<()> {
    let (path, token) = (format!("/v1/agents/{}", novu.agent_id), token(novu)?);
    let get = || anyhow::Ok(novu.request(Method::GET, &path)?.bearer_auth(&token));
    assert_eq!(get()?.send().await?.status(), 422);
    assert_eq!(get()?.header("Novu-Environment-Id", &novu.environment_id).send().await?.status(), 200);
    Ok(())
}

async fn the_client_finds_the_environment_by_its_key(novu: &Novu) -> Result<()> {
    let client = novu.settings.client().bearer_token(token(novu)?).build()?;
    assert_eq!(client.agents().workflows(&novu.agent_id).await?, []);
    Ok(())
}

async fn a_token_may_come_from_a_function_with_its_environment_named(novu: &Novu) -> Result<()> {
    let token = token(novu)?;
    let builder = novu.settings.client().environment_id(&novu.environment_id);
    let client = builder.bearer_token_provider(move || std::future::ready(Ok(token.clone()))).build()?;
    assert_eq!(client.agents().workflows(&novu.agent_id).await?, []);
    Ok(())
}

async fn a_token_lists_the_integrations_of_every_environment(novu: &Novu) -> Result<()> {
    let request = novu.request(Method::GET, "/v1/integrations")?.bearer_auth(token(novu)?);
    let listed: Value =
        request.header("Novu-Environment-Id", &novu.environment_id).send().await?.json().await?;
    let environments = |integrations: &Value| -> HashSet<String> {
        let integrations = integrations.as_array().into_iter().flatten();
        integrations
            .filter_map(|integration| integration["_environmentId"].as_str().map(String::from))
            .collect()
    };
    assert!(environments(&listed["data"]).len() > 1, "{:?}", environments(&listed["data"]));

    let by_key = novu.client.raw_request("GET", "/v1/integrations", None).await?;
    assert_eq!(environments(&by_key["data"]), HashSet::from([novu.environment_id.clone()]));
    Ok(())
}

async fn a_secret_key_is_refused_on_a_dashboard_route(novu: &Novu) -> Result<()> {
    let error = novu.client.agents().workflows(&novu.agent_id).await.unwrap_err();
    assert_eq!((error.kind(), error.status()), (ErrorKind::Authentication, Some(401)));
    Ok(())
}
