//! The emulator behind a port that can be shut, the users who write to it, and the audit of what they got.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use novu_agents_emulator::Emulator;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use uuid::Uuid;

use crate::deliveries::{self, Signed};

const SENDERS: usize = 32;

pub struct Novu {
    pub emulator: Emulator,
    pub url: String,
    pub is_up: watch::Sender<bool>,
    pub http: reqwest::Client,
    /// A bridge's error handler appends the text of each message whose turn failed.
    pub reports: PathBuf,
    pub conversations: Vec<String>,
}

impl Novu {
    pub async fn start(folder: &Path, conversations: usize) -> Result<Self> {
        let (emulator, reports) = (Emulator::start().await?, folder.join("reports.txt"));
        std::fs::write(&reports, "")?;
        let (listener, is_up) = (TcpListener::bind("127.0.0.1:0").await?, watch::Sender::new(true));
        let url = format!("http://{}", listener.local_addr()?);
        tokio::spawn(relay(
            listener,
            emulator.url().trim_start_matches("http://").parse()?,
            is_up.subscribe(),
        ));
        let conversations = (0..conversations).map(|_| emulator.open_conversation("slack")).collect();
        let http = reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(30)).build()?;
        Ok(Self { emulator, url, is_up, http, reports, conversations })
    }

    /// Messages are numbered across the conversations, round after round.
    pub fn message(&self, number: usize) -> Value {
        let conversation = &self.conversations[number % self.conversations.len()];
        deliveries::message(&self.url, conversation, number, &format!("Message {number}"))
    }

    pub fn sign(&self, body: impl ToString) -> Signed {
        Signed::new(self.emulator.secret_key(), body)
    }

    /// Each conversation gets its messages of these rounds in one burst, and one in twenty comes twice at once.
    pub async fn write(&self, rounds: Range<usize>, post: impl AsyncFn(&Value) -> Result<()>) -> Result<()> {
        let burst = async |conversation: usize| {
            for number in rounds.clone().map(|round| round * self.conversations.len() + conversation) {
                let copies = if fastrand::Rng::with_seed(number as u64).u8(..20) == 0 { 2 } else { 1 };
                let message = self.message(number);
                try_join_all((0..copies).map(|_| post(&message))).await?;
            }
            Ok(())
        };
        stream::iter(0..self.conversations.len()).map(burst).buffer_unordered(SENDERS).try_collect().await
    }

    /// `given_up` has the store's ids of the deliveries that it keeps as failed.
    pub fn audit(&self, rounds: usize, given_up: &HashSet<String>) -> Result<()> {
        let parse = |text: &str| text.rsplit(' ').next()?.parse::<usize>().ok();
        let reported: HashSet<_> =
            std::fs::read_to_string(&self.reports)?.lines().filter_map(parse).collect();
        let is_given_up = |number| {
            let message = self.message(number);
            let identity =
                json!([message["agentId"], message["deliveryId"], message["timestamp"]]).to_string();
            given_up.contains(&Uuid::new_v5(&Uuid::NAMESPACE_OID, identity.as_bytes()).to_string())
        };
        let mut lost = [0, 0];
        for (index, id) in self.conversations.iter().enumerate() {
            let conversation = self.emulator.conversation(id)?;
            let answers =
                conversation.messages.iter().filter_map(|message| parse(message.markdown.as_ref()?));
            let triggers =
                conversation.triggers.iter().filter_map(|trigger| parse(trigger.payload["text"].as_str()?));
            for (arrived, lost) in [Vec::from_iter(answers), Vec::from_iter(triggers)].iter().zip(&mut lost) {
                ensure!(arrived.is_sorted_by(|a, b| a < b), "doubled or out of order: {arrived:?}");
                let numbers = (0..rounds).map(|round| round * self.conversations.len() + index);
                for missing in numbers.filter(|number| !arrived.contains(number)) {
                    ensure!(
                        reported.contains(&missing) || is_given_up(missing),
                        "{missing} was lost without a report"
                    );
                    *lost += 1;
                }
            }
        }
        println!(
            "  none doubled or out of order; {} answers and {} triggers missing, each reported; {} turns reported, {} given up",
            lost[0],
            lost[1],
            reported.len(),
            given_up.len()
        );
        Ok(())
    }
}

/// While it is down, its connections are cut and new ones refused.
async fn relay(
    mut listener: TcpListener,
    target: SocketAddr,
    mut is_up: watch::Receiver<bool>,
) -> Result<()> {
    let address = listener.local_addr()?;
    loop {
        let mut connections = JoinSet::new();
        loop {
            let mut client = tokio::select! {
                accepted = listener.accept() => accepted?.0,
                _ = is_up.wait_for(|is_up| !is_up) => break,
            };
            while connections.try_join_next().is_some() {}
            connections.spawn(async move {
                let mut server = TcpStream::connect(target).await?;
                client.set_nodelay(true).and(server.set_nodelay(true))?;
                tokio::io::copy_bidirectional(&mut client, &mut server).await
            });
        }
        drop((listener, connections));
        // Bound and not listening, so that nothing else takes the port.
        let socket = TcpSocket::new_v4()?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        is_up.wait_for(|is_up| *is_up).await?;
        listener = socket.listen(1024)?;
    }
}
