//! The `novu-signature` header of a call to the bridge.

use hmac::{Hmac, Mac};
use sha2::Sha256;

/// The header's name.
pub const HEADER: &str = "novu-signature";
/// How far a signature's time may be from ours, either way.
const TOLERANCE_MILLIS: u64 = 300_000;

/// Why a signature is not accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// There is no header.
    Missing,
    /// It lacks a numeric `t` or a `v1`.
    Malformed,
    /// It is over five minutes from now.
    Expired,
    /// No `v1` fits this key and body.
    Mismatch,
}

/// The header for `body` at a time in milliseconds since the epoch.
pub fn sign(secret: &str, millis: u64, body: &[u8]) -> String {
    sign_with_each([secret], millis, body)
}

/// The header that any one of the keys verifies.
pub fn sign_with_each<'a>(secrets: impl IntoIterator<Item = &'a str>, millis: u64, body: &[u8]) -> String {
    let digest = |secret| hex::encode(mac(secret, &millis.to_string(), body).finalize().into_bytes());
    format!("t={millis},v1={}", Vec::from_iter(secrets.into_iter().map(digest)).join(",v1="))
}

/// Verifies the raw bytes of a body. Without `now_millis`, the signature's age is not checked.
///
/// While Novu rotates a key the header has a `v1` for each, and any one will do.
pub fn verify(
    secret: &str,
    header: Option<&str>,
    body: &[u8],
    now_millis: Option<u64>,
) -> Result<(), Refusal> {
    let (time, digests) = read(header, now_millis)?;
    let expected = mac(secret, time, body);
    let mut digests = digests.filter(|digest| !digest.contains(char::is_uppercase)).flat_map(hex::decode);
    digests
        .any(|digest| expected.clone().verify_slice(&digest).is_ok())
        .then_some(())
        .ok_or(Refusal::Mismatch)
}

/// Refuses what can be refused before the body is read.
pub fn check_header(header: Option<&str>, now_millis: u64) -> Result<(), Refusal> {
    read(header, Some(now_millis)).map(drop)
}

/// The header's time and its digests.
fn read(
    header: Option<&str>,
    now_millis: Option<u64>,
) -> Result<(&str, impl Iterator<Item = &str>), Refusal> {
    let header = header.filter(|header| !header.is_empty()).ok_or(Refusal::Missing)?;
    let values =
        |name: &'static str| header.split(',').filter_map(move |part| part.trim().strip_prefix(name));
    let time = values("t=").next().filter(|time| time.bytes().all(|byte| byte.is_ascii_digit()));
    let (time, millis) =
        time.and_then(|time| Some((time, time.parse::<u64>().ok()?))).ok_or(Refusal::Malformed)?;
    if values("v1=").all(str::is_empty) {
        return Err(Refusal::Malformed);
    }
    if now_millis.is_some_and(|now| now.abs_diff(millis) > TOLERANCE_MILLIS) {
        return Err(Refusal::Expired);
    }
    Ok((time, values("v1=")))
}

/// Whether an HMAC of `text` with the secret key would also be a signature of some delivery.
pub(crate) fn could_be_signed(text: &str) -> bool {
    text.split_once('.').is_some_and(|(time, body)| {
        !time.is_empty()
            && time.bytes().all(|byte| byte.is_ascii_digit())
            && body.trim_start().starts_with('{')
    })
}

/// Novu signs a request that has no body as if it were `{}`.
fn mac(secret: &str, time: &str, body: &[u8]) -> Hmac<Sha256> {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length");
    mac.chain_update(time).chain_update(".").chain_update(if body.is_empty() { b"{}" } else { body })
}
