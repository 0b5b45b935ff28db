"""Sends a file and resolves the conversation, from asyncio and in Novu's own JSON.

Set NOVU_SECRET_KEY, and NOVU_API_URL for the emulator. The ids default to the emulator's.
"""

import asyncio
import os

from novu_agents import AsyncClient, NovuError, OutgoingFile


async def main() -> None:
    receipt = OutgoingFile.from_bytes("receipt.txt", b"Postage refunded: 12 euros")
    request = {
        "conversationId": os.environ.get("NOVU_CONVERSATION_ID", "6710f3a2c4b5d6e7f8091a2b"),
        "integrationIdentifier": os.environ.get("NOVU_INTEGRATION_IDENTIFIER", "slack-helpdesk"),
        "reply": {"markdown": "The receipt is attached.", "files": [receipt]},
        "resolve": {"summary": "Postage refunded"},
    }
    try:
        print(await AsyncClient().send_reply(os.environ.get("NOVU_AGENT_ID", "helpdesk"), request))
    except NovuError as error:
        raise SystemExit(f"{error.kind}, {error.outcome}: {error}") from None


if __name__ == "__main__":
    asyncio.run(main())
