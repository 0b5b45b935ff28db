import NovuAgents

/// The manual's Swift samples, each with what it takes for granted. They are compiled, and not run.
enum ManualSamples {
    static func takeTurn() async throws {
        let client = try Client(timeout: .seconds(10))  // reads NOVU_SECRET_KEY
        let conversation = ConversationRef(
            agentId: "helpdesk", conversationId: "6710f3a2c4b5d6e7f8091a2b", platform: .slack)
        let offer = Card(
            title: "Delivery on Friday",
            children: [
                .text("Nobody was in last time.", style: .muted),
                .actions([.button(id: "confirm", label: "That works", style: .primary)]),
            ])
        try await client.turn(conversation, key: "job-7") { turn in
            try turn.metadata.set("report", "sent")
            try await turn.reply("Here it is.", files: [.fromPath("report.pdf")])
            try await turn.stream(["Sales are ", "**up**."])  // or any AsyncSequence of text
            try await turn.reply(offer)
        }
    }

    static func sendOneRequest(client: Client) async throws {
        let request = ReplyRequest(
            conversationId: "6710f3a2c4b5d6e7f8091a2b",
            integrationIdentifier: "slack-helpdesk",
            action: .reply(
                Reply(content: "**Report ready.**", signals: [.setMetadata(key: "report", value: "sent")]))
        )
        do {
            let sent = try await client.sendReply(agentId: "helpdesk", request: request)
            print(sent?.messageId ?? "no message")
        } catch let error as NovuError where error.outcome == .notApplied {
            print(error.kind, error.violations)  // nothing happened, so it is safe to send again
        }
    }

    static func chat(credentials: ChatCredentials) async throws {
        let chat = try await Chat.connect(applicationIdentifier: "your-identifier", credentials: credentials)
        try await chat.send("Where is order 88?")
        for try await snapshot in chat.snapshots { print(snapshot.messages) }
    }
}
