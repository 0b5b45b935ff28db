import hmac

import pytest

import novu_agents as na

KEY = "a-secret-key"


def digest(message):
    return hmac.new(KEY.encode(), message.encode(), "sha256").hexdigest()


@pytest.mark.parametrize("kind", [na.Client, na.AsyncClient])
def test_the_hashes_are_hmacs_of_the_ids_and_the_context(kind, novu):
    client, context = kind(secret_key=KEY), {"tenant": "acme", "app": {"id": "é", "data": {"seats": 3}}}
    plain = {
        "agentId": "support",
        "subscriberId": "zoë",
        "subscriberHash": digest("zoë"),
        "agentHash": digest("support"),
    }
    assert client.chat_credentials("support", "zoë").to_json() == plain
    credentials = client.chat_credentials("support", "zoë", context=context)
    context_hash = digest('{"app":{"data":{"seats":3},"id":"é"},"tenant":"acme"}')
    assert credentials.to_json() == plain | {"context": context, "contextHash": context_hash}
    assert not any(hash in repr(credentials) for hash in [digest("zoë"), digest("support"), context_hash])
    assert novu.requests() == []


def test_credentials_need_a_secret_key_and_a_subscriber():
    with pytest.raises(na.ConfigError, match="secret key"):
        na.Client(bearer_token="token").chat_credentials("support", "zoë")
    with pytest.raises(na.ValidationError, match="subscriberId"):
        na.Client(secret_key=KEY).chat_credentials("support", "")
