//! `POST /v1/inbox/session`.

use serde_json::{Value, json};

use crate::api_error::{ApiError, ApiResult};
use crate::chat::{Session, Viewer, context_id, hash};
use crate::json::LooseJson;
use crate::world::{World, seed};

const PROFILE: [&str; 8] =
    ["firstName", "lastName", "email", "phone", "avatar", "locale", "timezone", "data"];

pub(super) fn handle(world: &mut World, body: &Value, secret_key: &str) -> ApiResult {
    let (subscriber, context) = (&body["subscriber"], &body["context"]);
    let subscriber_id = identify(body)?;
    let is_entry = |entry: &Value| context_id(entry).is_some_and(|id| !id.is_empty());
    if !context.is_null() && !context.as_object().is_some_and(|entries| entries.values().all(is_entry)) {
        return Err(invalid("context must map each type to an id, or to an object with an id"));
    }
    let vouches = |name: &str, message: &str| body[name] == hash::of(secret_key, message);
    let is_vouched_for = vouches("subscriberHash", subscriber_id);
    if world.switches.subscriber_hmac {
        if !is_vouched_for {
            return Err(ApiError::new(400, "Please provide a valid HMAC hash"));
        }
        if !context.is_null() && !hash::canonical(context).is_some_and(|text| vouches("contextHash", &text)) {
            return Err(ApiError::new(400, "Please provide a valid context HMAC hash"));
        }
    }

    let is_new = !world.chat.profiles.contains_key(subscriber_id);
    let profile = world.chat.profiles.entry(subscriber_id.to_owned());
    let profile = profile.or_insert_with(|| json!({"subscriberId": subscriber_id}));
    if is_new || is_vouched_for {
        for name in PROFILE.into_iter().filter(|name| !subscriber[name].is_null()) {
            profile[name] = subscriber[name].clone();
        }
    }
    let viewer = Viewer::new(subscriber_id, context);
    let context_keys = viewer.context_keys.clone();
    Ok(json!({"data": {
        "token": world.chat.issue_token(Session { viewer, context: context.clone() }),
        "applicationIdentifier": seed::APPLICATION_IDENTIFIER,
        "contextKeys": context_keys,
        "totalUnreadCount": 0,
        "unreadCount": {"total": 0, "severity": {"high": 0, "medium": 0, "low": 0, "none": 0}},
        "removeNovuBranding": false,
        "isDevelopmentMode": !world.switches.production,
        "maxSnoozeDurationHours": 0,
    }}))
}

/// The subscriber's id, once the application is known to be this one.
fn identify(body: &Value) -> Result<&str, ApiError> {
    let places = [&body["subscriber"]["subscriberId"], &body["subscriber"], &body["subscriberId"]];
    match (body["applicationIdentifier"].non_empty(), places.into_iter().find_map(LooseJson::non_blank)) {
        (Some(seed::APPLICATION_IDENTIFIER), Some(subscriber_id)) => Ok(subscriber_id),
        (Some(_), Some(_)) => Err(ApiError::new(400, "Please provide a valid application identifier")),
        (Some(_), None) => Err(invalid("subscriber.subscriberId should not be empty")),
        (None, Some(_)) => Err(invalid("applicationIdentifier is required with a subscriber")),
        (None, None) => Err(ApiError::new(
            400,
            "Novu Cloud would start a keyless trial here; send an applicationIdentifier and a subscriber",
        )),
    }
}

fn invalid(rule: &str) -> ApiError {
    ApiError::invalid_fields(vec![rule.to_owned()])
}
