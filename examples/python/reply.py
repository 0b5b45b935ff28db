"""Posts a message, edits it, and follows it with a card.

Set NOVU_SECRET_KEY, and NOVU_API_URL for the emulator. The ids default to the emulator's.
"""

import os

from novu_agents import Client, Content, MessageEdit, ReplyRequest, cards

agent = os.environ.get("NOVU_AGENT_ID", "helpdesk")
conversation = os.environ.get("NOVU_CONVERSATION_ID", "6710f3a2c4b5d6e7f8091a2b")
integration = os.environ.get("NOVU_INTEGRATION_IDENTIFIER", "slack-helpdesk")

client = Client()

message = Content(markdown="Your parcel **left the depot** at noon.")
sent = client.send_reply(agent, ReplyRequest(conversation, integration, reply=message))

if sent:
    print("Posted", sent.message_id)
    edit = MessageEdit(sent.message_id, Content(markdown="Your parcel **left the depot** at one."))
    client.send_reply(agent, ReplyRequest(conversation, integration, edit=edit))

card = cards.card(
    cards.fields(cards.field("Window", "9 to 12")),
    cards.actions(cards.button("confirm", "That works", style="primary")),
    title="Delivery on Friday",
)
client.send_reply(agent, ReplyRequest(conversation, integration, reply=Content(card=card)))
