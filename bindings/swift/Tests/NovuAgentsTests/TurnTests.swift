import Foundation
import NovuAgents
import Testing

private struct Broken: Error, Equatable {}

@Test func aKeyedTurnPostsOnceAndReturnsItsValue() async throws {
    try await withEmulator { novu in
        for text in ["First", "Second"] {
            let value = try await novu.client().turn(slack, key: "job-7") { turn in
                try await turn.reply(text)
                return 7
            }
            #expect(value == 7)
        }
        #expect(try await novu.texts() == ["First"])
    }
}

@Test @MainActor func aTurnRunsOnTheCallersActor() async throws {
    let novu = try Emulator()
    try await novu.client().turn(slack) { turn in
        try await turn.stream(["Hel", "lo"])
        MainActor.assertIsolated()
    }
    #expect(try await novu.texts() == ["Hello"])
}

@Test func aLaterTurnEditsAMessageThroughAStoredReference() async throws {
    try await withEmulator { novu in
        let (id, stored) = try await novu.client().turn(slack) { turn in
            (try await turn.reply("Draft").id, try JSONEncoder().encode(turn.conversationRef))
        }
        let expected: JSONValue = [
            "agentId": "helpdesk", "conversationId": "\(conversation)", "platform": "slack",
        ]
        #expect(try JSONDecoder().decode(JSONValue.self, from: stored) == expected)
        try await novu.client().turn(JSONDecoder().decode(ConversationRef.self, from: stored)) { turn in
            try await turn.messageHandle(id).edit(json: ["type": "card", "title": "Final", "children": []])
        }
        #expect(try await novu.messages().map { $0["card"]?["title"] } == ["Final"])
    }
}

@Test func aBodyThatThrowsDropsWhatItQueued() async throws {
    try await withEmulator { novu in
        await #expect(throws: Broken()) {
            try await novu.client().turn(slack) { turn in
                try await turn.reply("Kept")
                try turn.trigger("dropped")
                throw Broken()
            }
        }
        let events = try await novu.events()
        #expect(events.map { $0["type"] } == ["message"])
    }
}

@Test func aCancelledTurnDropsWhatItQueued() async throws {
    try await withEmulator { novu in
        let (chunks, producer) = AsyncStream<String>.makeStream()
        let task = Task {
            try await novu.client().turn(slack) { turn in
                try turn.resolve()
                try await turn.stream(chunks)
            }
        }
        producer.yield("Half")
        try await novu.control("requests?waitFor=1")
        task.cancel()
        await #expect(throws: CancellationError.self) { try await task.value }
        #expect(try await novu.state()["status"] == "active")
    }
}

@Test func aQueuedEffectThatFailsIsReportedAtTheEnd() async throws {
    try await withEmulator { novu in
        try await novu.inject(["type": "dropResponse"])
        let error = try await failure {
            try await novu.client().turn(slack) { turn in
                try turn.trigger("late-parcel")
                try await turn.reply("Still sent")
            }
        }
        #expect(
            error.failedEffects.map { "\($0.verb) \($0.subject) \($0.outcome)" } == [
                "trigger late-parcel unknown"
            ])
        #expect(try await novu.texts() == ["Still sent"])
    }
}

@Test func aVerbIsCheckedWhenItIsCalled() async throws {
    try await withEmulator { novu in
        let ended = try await novu.client().turn(slack) { turn in
            let notFinite = try await failure { try turn.metadata.set("score", ["mean": .number(.nan)]) }
            #expect(notFinite.violations.places == ["json-value $.value.mean"])
            #expect(try await failure { try await turn.reply(" ") }.kind == .validation)
            #expect(try await failure { try turn.askChoice("Which?", options: ["One"]) }.kind == .validation)
            return turn
        }
        #expect(try await failure { try await ended.reply("Late") }.kind == .turnEnded)
        #expect(try await novu.requests().isEmpty)
    }
}

@Test func aValueThatCannotCrossDoesNotHideAnEarlierTrigger() async throws {
    try await withEmulator { novu in
        let error = try await failure {
            try await novu.client().turn(slack) { turn in
                try turn.trigger("charge")
                try await turn.flush()
                try await turn.emit("score", data: .number(.nan))
            }
        }
        #expect(error.violations.places == ["json-value $.data"] && error.outcome == .partial)
    }
}

@Test func metadataShowsTheTurnsOwnChanges() async throws {
    try await withEmulator { novu in
        try await novu.client().turn(slack) { turn in
            try turn.metadata.set("old", true)
            try turn.metadata.clear()
            try turn.metadata.set("order", 88)
            #expect(turn.metadata.current == ["order": 88])
            #expect(turn.metadata.get("order") == 88 && turn.metadata.get("old") == .none)
            try await turn.flush()
            #expect(try await novu.state()["metadata"] == ["order": 88])
        }
    }
}

@Test func eachHumanRequestHasItsKindAndGivesItsId() async throws {
    try await withEmulator { novu in
        let ids = try await novu.client().turn(slack) { turn in
            try [turn.ask("Why?"), turn.askApproval(.prompt("Go?"), to: ["ann"]), turn.tell("Done")]
        }
        let signals = try await novu.events().compactMap { $0["signal"] }
        #expect(try signals.map { try $0.text("kind") } == ["ask", "approve", "tell"])
        #expect(try signals.map { try $0.text("requestId") } == ids)
    }
}

@Test func aProducerThatThrowsLeavesItsTextAndItsError() async throws {
    try await withEmulator { novu in
        let chunks = AsyncThrowingStream<String, any Error> { producer in
            producer.yield("So ")
            producer.yield("far")
            producer.finish(throwing: Broken())
        }
        await #expect(throws: Broken()) {
            try await novu.client().turn(slack) { try await $0.stream(chunks) }
        }
        let texts = try await novu.texts()
        #expect(texts == ["So far"])
    }
}

@Test func warningsReachTheLogHandler() async throws {
    try await withEmulator { novu in
        let (lines, log) = AsyncStream<String>.makeStream()
        NovuLog.handler = { level, line in log.yield("\(level) \(line)") }
        defer { NovuLog.handler = nil }
        try await novu.client().turn(slack) { turn in
            let wording = ToolApprovalCard(icon: "stripe")
            try await turn.requestToolApproval(ToolCall(id: "call-1", name: "refund"), card: wording)
        }
        log.finish()
        #expect(await lines.contains { $0.hasPrefix("warn") && $0.contains("icon") })
    }
}

@Test func withoutIngestATurnWithAKeyNeedsTheOption() async throws {
    try await withEmulator { novu in
        try await novu.control("switches", post: ["ingest": false], method: "PATCH")
        let linked = ConversationRef(
            agentId: agent, conversationId: conversation, integrationIdentifier: integration)
        let refused = try await failure {
            try await novu.client().turn(linked, key: "job") { try await $0.reply("Refused") }
        }
        #expect(refused.kind == .notFound)
        try await novu.client().turn(linked, key: "job", allowReplyRoute: true) {
            try await $0.reply("Hello")
        }
        let texts = try await novu.texts()
        #expect(texts == ["Hello"])
    }
}
