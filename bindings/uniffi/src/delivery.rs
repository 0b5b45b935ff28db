//! What a bridge is given and gives back: requests, responses and deliveries.

use std::collections::HashMap;

use novu_agents::host::{HostRequest, HostResponse, limits};
use novu_agents::{Bridge, Delivery, Violation};
use serde::de::DeserializeOwned;

use crate::error::Result;

#[uniffi::export]
fn delivery_limit() -> u32 {
    limits::DELIVERY_BYTES as u32
}

#[derive(uniffi::Record)]
pub struct HttpRequest {
    method: String,
    query: String,
    signature: Option<String>,
    body: Vec<u8>,
}

impl HttpRequest {
    pub fn read_by(self, bridge: &Bridge) -> HostRequest {
        let Self { method, query, signature, body } = self;
        let mut request = HostRequest::new(bridge, &method, &query, signature.as_deref(), body.len() as f64);
        request.push(&body);
        request
    }
}

#[derive(uniffi::Record)]
pub struct HttpResponse {
    status: u16,
    headers: HashMap<String, String>,
    body: Vec<u8>,
}

impl From<HostResponse> for HttpResponse {
    fn from(HostResponse { status, headers, body }: HostResponse) -> Self {
        Self { status, headers: headers.into_iter().collect(), body }
    }
}

#[derive(uniffi::Record)]
pub struct NativeDelivery {
    id: String,
    agent_id: String,
    conversation_id: String,
    json: String,
}

pub fn parse_delivery<T: DeserializeOwned>(json: &str) -> Result<T> {
    let message = "is not a delivery; pass what its `toJson` gave, unchanged";
    Ok(serde_json::from_str(json).map_err(|_| Violation::new("wrong-type", "$", message))?)
}

#[uniffi::export]
pub fn delivery_from_json(json: String) -> Result<NativeDelivery> {
    let delivery: Delivery = parse_delivery(&json)?;
    Ok(NativeDelivery {
        id: delivery.id().into(),
        agent_id: delivery.agent_id().into(),
        conversation_id: delivery.conversation_id().into(),
        json,
    })
}
