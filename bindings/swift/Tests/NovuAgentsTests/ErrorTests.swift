import Foundation
import Testing

@testable import NovuAgents

@Test func eachFaultHasItsKindOutcomeAndStatus() async throws {
    let cases: [(JSONValue, ErrorKind, Outcome, Int)] = [
        (["type": "rateLimit", "retryAfter": 7], .rateLimit, .notApplied, 429),
        (["type": "planLimit"], .planLimit, .notApplied, 402),
        (["type": "platformFailure", "status": 401], .delivery, .notApplied, 401),
        (["type": "postedThenFailed"], .delivery, .unknown, 502),
        (["type": "serverError", "status": 500, "applied": false], .api, .unknown, 500),
    ]
    try await withEmulator { novu in
        for (fault, kind, outcome, status) in cases {
            try await novu.inject(fault)
            let error = try await failure {
                try await novu.client().sendReply(agentId: agent, request: hello)
            }
            #expect(error.kind == kind && error.outcome == outcome && error.status == status, "\(error)")
            #expect(error.retryAfter == (status == 429 ? .seconds(7) : nil))
            #expect((error.errorId != nil) == (status == 500))
            #expect(error.localizedDescription == error.message && error.message.contains("\(status)"))
        }
    }
}

@Test func aFailureAfterAnAppliedStepIsPartial() async throws {
    try await withEmulator { novu in
        try await novu.inject(["type": "platformFailure", "status": 400])
        let both = request(.reply(Reply(content: "Hi", toolResults: [ToolResult(toolCallId: "c")])))
        let error = try await failure { try await novu.client().sendReply(agentId: agent, request: both) }
        #expect(error.outcome == .partial)
    }
}

@Test func anUnknownConversationIsNotFound() async throws {
    try await withEmulator { novu in
        var lost = hello
        lost.conversationId = String(repeating: "0", count: 24)
        let error = try await failure { try await novu.client().sendReply(agentId: agent, request: lost) }
        #expect(error.kind == .notFound && error.status == 404)
    }
}

@Test func allViolationsComeBackTogether() {
    let blank = ReplyRequest(
        conversationId: "conv_1", integrationIdentifier: integration, action: .reply(Reply(content: " ")))
    let expected: Set = ["conversation-id-format $.conversationId", "markdown-blank $.reply.markdown"]
    #expect(Set(validateReply(blank).places) == expected)
    #expect(validateReply(hello).isEmpty)
}

@Test func noPrintedFormHoldsTheSecretKey() async throws {
    try await withEmulator { novu in
        let secret = "wrong-and-very-secret"
        let client = try Client(secretKey: secret, apiURL: novu.url)
        let refused = try await failure { try await client.sendReply(agentId: agent, request: hello) }
        #expect(refused.kind == .authentication)
        let misplaced = try await failure { try Client(secretKey: secret, apiURL: secret) }
        for value in [client, refused, misplaced] as [Any] {
            var printed = "\(value) \(String(reflecting: value))"
            dump(value, to: &printed)
            #expect(!printed.contains(secret))
        }
    }
}

@Test func aPanicInRustIsAnInternalErrorAndTheLibraryGoesOn() async throws {
    // Without its walk, this value fails where UniFFI reports panics.
    let unchecked = request(.reply(Reply(signals: [.setMetadata(key: "k", value: .number(.nan))])))
    let error = try await failure {
        try callNative { try nativeValidateReply(request: .typed(request: unchecked)) }
    }
    #expect(error.kind == .internal && error.outcome == .unknown)
    try await withEmulator { novu in
        try await novu.client().sendReply(agentId: agent, request: hello)
        #expect(try await novu.messages().count == 1)
    }
}
