// Posts a card to a conversation. Set NOVU_SECRET_KEY, and NOVU_API_URL unless you use Novu's US cloud.
// The arguments are AGENT INTEGRATION CONVERSATION; the defaults are those of `novu-agents emulate`.

import Foundation
import NovuAgents

var arguments = CommandLine.arguments.dropFirst()
let agent = arguments.popFirst() ?? "helpdesk"
let integration = arguments.popFirst() ?? "slack-helpdesk"
let conversation = arguments.popFirst() ?? "6710f3a2c4b5d6e7f8091a2b"

let card = Card(
    title: "Parcel 88",
    children: [
        .text("It arrives on Friday."),
        .actions([.button(id: "confirm", label: "That works", style: .primary)]),
    ]
)
let reply = Reply(content: .card(card), signals: [.setMetadata(key: "parcel", value: 88)])
let request = ReplyRequest(
    conversationId: conversation, integrationIdentifier: integration, action: .reply(reply))

do {
    let sent = try await Client().sendReply(agentId: agent, request: request)
    print("Posted \(sent?.messageId ?? "a message")")
} catch let error as NovuError {
    FileHandle.standardError.write(Data("\(error)\n".utf8))
    exit(1)
}
