use serde_json::{Value, json};

use crate::host::{self, Failure};
use crate::{Client, Pending, Result, StreamWriter, Turn, TurnOptions};

pub struct Started {
    pub value: Value,
    pub pending: Option<Pending<()>>,
}

pub fn call(turn: &Turn, verb: &str, arguments: Value) -> Result<Started> {
    let arguments = if verb == "toolResult" { json!({ "result": arguments }) } else { arguments };
    Ok(match host::call(turn, verb, arguments)? {
        host::Started::Queued(id) => Started { value: id.into(), pending: None },
        host::Started::Sent(wait) => {
            let wait = async move {
                wait.await.map(drop).map_err(|unseen| match unseen.see() {
                    Failure::Novu(error) => error,
                    _ => unreachable!(),
                })
            };
            Started { value: Value::Null, pending: Some(Pending::new(Ok(wait))) }
        }
    })
}

pub async fn interrupt(_: StreamWriter) {}

pub struct OwnTurn(crate::turn::OwnTurn);

impl OwnTurn {
    pub fn open(client: &Client, conversation: Value, key: Value, allow_reply_route: bool) -> Result<Self> {
        let options = TurnOptions { key: key.as_str().map(Into::into), allow_reply_route };
        crate::turn::OwnTurn::open(client, conversation, options).map(Self)
    }
    pub fn turn(&self) -> &Turn {
        &self.0.turn
    }
    pub async fn finish(self) -> Result<()> {
        self.0.finish().await
    }
    pub async fn fail(self) {
        self.0.fail().await
    }
}
