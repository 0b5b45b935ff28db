// A Swift value cannot contain itself, hold half of a surrogate pair or lack a JSON form.

import NovuAgents
import Testing

private func nested(_ depth: Int) -> JSONValue {
    (0..<depth).reduce(JSONValue.null) { inner, _ in [inner] }
}

private func withOutput(_ output: JSONValue) -> ReplyRequest {
    request(.reply(Reply(toolResults: [ToolResult(toolCallId: "c", output: output)])))
}

@Test func aHostileValueIsRefusedOnEveryWayIn() async throws {
    let megabyte = JSONValue.string(String(repeating: "x", count: 1_000_000))
    let cases: [(JSONValue, String)] = [
        (["a b": [1, .number(.nan)]], #"json-value $.toolResults[0].output["a b"][1]"#),
        (.number(-.infinity), "json-value $.toolResults[0].output"),
        (nested(1000), "json-depth $"),
        (.string(String(repeating: "x", count: 100_000_000)), "body-size $"),
        ((0..<60).reduce(megabyte) { inner, _ in [inner, inner] }, "body-size $"),
    ]
    try await withEmulator { novu in
        let client = try novu.client()
        for (output, place) in cases {
            let (typed, json) = (
                withOutput(output), wire(["toolResults": [["toolCallId": "c", "output": output]]])
            )
            let errors = [
                try await failure { try await client.sendReply(agentId: agent, request: typed) },
                try await failure { try await client.sendReply(agentId: agent, json: json) },
                try await failure { try await client.rawRequest(method: "POST", path: "/v1/x", json: json) },
            ]
            let found = [validateReply(typed), validateReply(json: json)] + errors.map(\.violations)
            #expect(found.allSatisfy { $0.places == [place] }, "\(place)")
            #expect(errors.allSatisfy { $0.kind == .validation && $0.outcome == .notApplied })
        }
        #expect(try await novu.requests().isEmpty)
    }
}

@Test func theDepthLimitIsTheCoresOwn() {
    // The request, its list and the result are three levels.
    #expect(validateReply(withOutput(nested(124))).isEmpty)
    for depth in 125...130 {
        #expect(validateReply(withOutput(nested(depth))).places == ["json-depth $"])
    }
}

@Test func aDeepCardOrAHugeMessageIsRefused() {
    let deep = (0..<1000).reduce(CardElement.divider()) { inner, _ in .section([inner]) }
    #expect(
        validateReply(request(.reply(Reply(content: .card(Card(children: [deep])))))).places == [
            "json-depth $"
        ])
    let huge = Edit(messageId: "m", content: .markdown(String(repeating: "x", count: 100_000_000)))
    #expect(validateReply(request(.edit(huge))).places == ["body-size $"])
}
