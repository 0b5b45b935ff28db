import Foundation
import NovuAgents
import Testing

@Test func credentialsHaveNovusHashesTravelAsJSONAndPrintNoneOfThem() async throws {
    let credentials = try Client(secretKey: "test-secret", apiURL: "http://localhost").chatCredentials(
        agentId: "support-bot", subscriberId: "user-1", context: ["tenant": ["id": "acme"], "app": "ios"])
    let hashes = [
        "subscriberHash": "ccf8a00adca01386e1715f69853f22dc297c8785baa0b98b56f411cdb68ffe65",
        "agentHash": "96f8e64eb9d17a4d7786f3266020db99c0811dc1489e1f0c26f1e1ee7111534b",
        "contextHash": "2a8bfd7b4f2a14eabf0aaf0f7da6449369ccaedeb60a9165759083ed54bb5d6f",
    ]
    let json = try JSONEncoder().encode(credentials)
    #expect(try JSONDecoder().decode(ChatCredentials.self, from: json) == credentials)
    var printed = "\(credentials) \(String(reflecting: credentials)) \([credentials])"
    dump(credentials, to: &printed)
    #expect(printed.contains("user-1"))
    for (name, hash) in hashes {
        #expect(try JSONDecoder().decode(JSONValue.self, from: json).text(name) == hash)
        let misread = try await failure {
            try JSONDecoder().decode(ChatCredentials.self, from: Data("\"\(hash)\"".utf8))
        }
        #expect(misread.kind == .validation && !"\(printed) \(misread)".contains(hash))
    }
}

@Test func aBadChatOptionOrArgumentIsNamed() async throws {
    try await withEmulator { novu in
        func connect(
            socket: String = novu.socketURL, region: Region? = nil, timeout: Duration? = nil,
            maxRetries: Int? = nil, keepAlive: Duration? = nil, caFile: String? = nil,
            context: JSONValue? = .none
        ) async throws -> String {
            try await failure {
                try await Chat.connect(
                    applicationIdentifier: novu.applicationIdentifier,
                    credentials: ChatCredentials(agentId: agent, subscriberId: "ada", context: context),
                    apiURL: novu.url, socketURL: socket, region: region, timeout: timeout,
                    maxRetries: maxRetries, keepAlive: keepAlive, caFile: caFile)
            }.message
        }
        #expect(try await connect(socket: "ftp://localhost").contains("socket"))
        #expect(try await connect(region: .eu).contains("not both"))
        #expect(try await connect(timeout: .seconds(-1)).contains("timeout"))
        #expect(try await connect(maxRetries: -1).contains("retries"))
        #expect(try await connect(keepAlive: .zero).contains("zero"))
        #expect(try await connect(caFile: "/no/such/none.pem").contains("none.pem"))
        #expect(try await connect(context: ["tenant": .number(.nan)]).contains("$.context.tenant"))
        let blank = try await failure { try await novu.chat().send(" ") }
        #expect(blank.violations.places == ["chat-text $.text"])
    }
}

@Test(.timeLimit(.minutes(2))) func aCancelledSendFailsAndItsRetryPostsOnce() async throws {
    try await withEmulator { novu in
        let chat = try await novu.chat()
        chat.pause()
        let before = try await novu.requests().count
        try await novu.inject(["type": "hangAfterApplying"])
        let call = Task { try await chat.send("Hello") }
        try await novu.control("requests?waitFor=\(before + 1)&timeoutMs=30000")
        #expect(try chat.snapshot.messages.map(\.status) == [.sending])
        call.cancel()
        await #expect(throws: CancellationError.self) { try await call.value }
        let failed = try #require(try await chat.snapshots.first { $0.messages[0].status == .failed })

        try await chat.retry(messageId: failed.messages[0].id)
        let ids = try await chat.conversations().conversations.map(\.id)
        try #require(ids.count == 1)
        #expect(try await novu.chat(conversationId: ids[0]).snapshot.said == ["Hello"])
    }
}

@Test func aSlowReaderSkipsToTheLatest() async throws {
    try await withEmulator { novu in
        let chat = try await novu.chat()
        var snapshots = chat.snapshots.makeAsyncIterator()
        let first = try await snapshots.next()
        for text in ["A", "B", "C"] { try await chat.send(text) }
        let second = try await snapshots.next()
        #expect(first?.said == [] && second?.said.sorted() == ["A", "B", "C"])
    }
}

@Test func conversationsAreListedAndOpened() async throws {
    try await withEmulator { novu in
        let chat = try await novu.chat()
        try await chat.send("First")
        try await chat.open(conversationId: nil)
        try await chat.send("Second")
        let page = try await chat.conversations()
        try #require(page.conversations.map(\.title) == ["Second", "First"] && page.next == nil)
        try await chat.open(conversationId: page.conversations[1].id)
        #expect(try chat.snapshot.said == ["First"])
    }
}

@Test(.timeLimit(.minutes(2))) func pausingAndClosingDropTheSocket() async throws {
    try await withEmulator { novu in
        let chat = try await novu.chat()
        let last = Task { try await chat.snapshots.reduce(ChatConnection.connecting) { $1.connection } }
        try await novu.untilSockets(1)
        chat.pause()
        try await novu.untilSockets(0)
        chat.resume()
        try await novu.untilSockets(1)
        chat.close()
        try await novu.untilSockets(0)
        #expect(try await last.value == .closed)
        #expect(try await failure { try await chat.send("Hello") }.kind == .config)
    }
}

@Test(.timeLimit(.minutes(2))) func aLoopKeepsItsChatOpenUntilItIsCancelled() async throws {
    try await withEmulator { novu in
        let screen = Task { for try await _ in try await novu.chat().snapshots {} }
        try await novu.untilSockets(1)
        screen.cancel()
        await #expect(throws: CancellationError.self) { try await screen.value }
        try await novu.untilSockets(0)
    }
}

@Test(.timeLimit(.minutes(2))) func metadataReachesTheAgentAndStopEndsItsTurn() async throws {
    try await withStalledAgent(release: "later") { novu in
        let chat = try await novu.chat()
        let nested = try await failure { try await chat.send("Hello", metadata: ["cart": ["items": 2]]) }
        #expect(nested.violations.places == ["chat-metadata $.metadata.cart"])
        try await chat.send("Hello", metadata: ["page": "/cart", "items": 2])
        #expect(try await novu.payload()["message"]?["metadata"] == ["page": "/cart", "items": 2])
        #expect(try await chat.stop())
        #expect(try await !chat.stop())
    }
}

@Test(.timeLimit(.minutes(2))) func theOlderReleaseRefusesMetadataAndStop() async throws {
    try await withStalledAgent(release: "3.19") { novu in
        let chat = try await novu.chat()
        let refused = try await failure { try await chat.send("Hello", metadata: ["page": "/cart"]) }
        #expect(refused.kind == .validation && refused.message.contains("3.19.0"))
        try await chat.send("Hello")
        let unstopped = try await failure { try await chat.stop() }
        #expect(unstopped.kind == .notFound && unstopped.message.contains("3.19.0"))
    }
}

@Test(.timeLimit(.minutes(2)), arguments: ["3.19", "later"])
func anApprovalShowsAndIsAnswered(release: String) async throws {
    try await withStalledAgent(release: release) { novu in
        let chat = try await novu.chat()
        try await chat.send("Refund")
        let said = try await novu.payload()
        let request: JSONValue = [
            "conversationId": .string(try said.text("conversationId")),
            "integrationIdentifier": .string(try said.text("integrationIdentifier")),
            "toolApprovalRequest": ["approvalId": "a", "toolCallId": "t", "name": "refund"],
            "reply": ["toolApprovalCard": [:]],
        ]
        _ = try await novu.client().sendReply(agentId: agent, json: request)
        _ = try await chat.snapshots.first { !$0.pendingActions.isEmpty }
        try await chat.answerApproval("a", .approve)
        _ = try await chat.snapshots.first { $0.pendingActions.isEmpty }
        #expect(try await novu.payload()["action"]?.text("id") == "tool-approval:approve:a")
    }
}

/// The agent's bridge is another emulator, which never answers, so its turns go on.
private func withStalledAgent(release: String, _ body: (Emulator) async throws -> Void) async throws {
    try await withEmulator { bridge in
        for _ in 0..<2 { try await bridge.inject(["type": "hang"]) }
        try await withEmulator { novu in
            try await novu.control("switches", post: ["release": .string(release)], method: "PATCH")
            try await novu.control(
                "agents/\(agent)/bridge", post: ["url": .string("\(bridge.url)/api/novu")], method: "PUT")
            try await body(novu)
        }
    }
}

extension Emulator {
    /// What the agent was last sent.
    fileprivate func payload() async throws -> JSONValue {
        let deliveries = try await elements(parse(control("deliveries").text)["deliveries"])
        return try #require(deliveries.last?["payload"])
    }

    fileprivate var socketURL: String { "ws" + url.dropFirst("http".count) }

    fileprivate func chat(conversationId: String? = nil) async throws -> Chat {
        try await Chat.connect(
            applicationIdentifier: applicationIdentifier,
            credentials: client().chatCredentials(agentId: agent, subscriberId: "ada"),
            conversationId: conversationId, apiURL: url, socketURL: socketURL)
    }

    /// The emulator can wait for a socket to open, but not for one to close.
    fileprivate func untilSockets(_ count: Int64) async throws {
        while try await parse(control("chat/sockets?atLeast=\(count)").text)["open"] != .integer(count) {}
    }
}

extension ChatSnapshot {
    fileprivate var said: [String] {
        messages.filter { $0.role == .user }.flatMap(\.parts).compactMap {
            if case .text(let part) = $0 { part.text } else { nil }
        }
    }
}
