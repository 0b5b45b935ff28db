"""Speaks first in a conversation: a streamed answer, a file, and a note in the metadata.

Set NOVU_SECRET_KEY, and NOVU_API_URL for the emulator. The ids default to the emulator's.
"""

import os

from novu_agents import Client, ConversationRef, OutgoingFile

conversation = ConversationRef(
    os.environ.get("NOVU_AGENT_ID", "helpdesk"),
    os.environ.get("NOVU_CONVERSATION_ID", "6710f3a2c4b5d6e7f8091a2b"),
    platform="slack",
)

# With a key, running this again posts nothing twice.
with Client().turn(conversation, key="report-88") as turn:
    turn.typing("Writing your report")
    turn.stream(["Your parcel ", "**left the depot** ", "at noon."])
    turn.metadata.set("report", "sent")
    turn.reply("Here is its route.", files=[OutgoingFile.from_bytes("route.txt", b"Depot, van, door")])
