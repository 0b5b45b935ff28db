import Foundation
import NovuAgents
import Testing

/// Sends a typed request, and compares what arrived with literal JSON for its actions.
private func expect(_ action: ReplyAction, toArriveAs actions: String) async throws {
    guard case .object(let members) = try parse(actions) else { throw CocoaError(.coderInvalidValue) }
    try await withEmulator { novu in
        try await novu.client().sendReply(agentId: agent, request: request(action))
        #expect(try await novu.requests().map { $0["body"] } == [wire(members)])
    }
}

@Test func everyCardHelperGivesItsWireForm() async throws {
    let options = [SelectOption(label: "Mon", value: "1")]
    let controls: [CardControl] = [
        .button(id: "ok", label: "OK", style: .default, disabled: false),
        .linkButton(label: "Help", url: "https://example.com/help"),
        .select(id: "day", label: "Day", options: options),
        .radioSelect(id: "at", label: "At", options: options),
    ]
    let children: [CardElement] = [
        .text("Late", style: .bold),
        .image("https://example.com/b.png", alt: "A box"),
        .section([.divider(), .link(label: "Track", url: "https://example.com")]),
        .fields([CardField(label: "Due", value: "Friday")]),
        .table(headers: ["Kg"], rows: [["2"]], align: [.right]),
        .actions(controls),
    ]
    let card = Card(title: "Parcel", imageUrl: "https://example.com/a.png", children: children)
    let json = """
        {"reply": {"card": {"type": "card", "title": "Parcel", "imageUrl": "https://example.com/a.png", "children": [
          {"type": "text", "content": "Late", "style": "bold"},
          {"type": "image", "url": "https://example.com/b.png", "alt": "A box"},
          {"type": "section", "children": [
            {"type": "divider"}, {"type": "link", "label": "Track", "url": "https://example.com"}]},
          {"type": "fields", "children": [{"type": "field", "label": "Due", "value": "Friday"}]},
          {"type": "table", "headers": ["Kg"], "rows": [["2"]], "align": ["right"]},
          {"type": "actions", "children": [
            {"type": "button", "id": "ok", "label": "OK", "style": "default", "disabled": false},
            {"type": "link-button", "label": "Help", "url": "https://example.com/help"},
            {"type": "select", "id": "day", "label": "Day", "options": [{"label": "Mon", "value": "1"}]},
            {"type": "radio_select", "id": "at", "label": "At", "options": [{"label": "Mon", "value": "1"}]}
          ]}
        ]}}}
        """
    try await expect(.reply(Reply(content: .card(card))), toArriveAs: json)
    guard case .text(let first) = card.children[0] else { throw CocoaError(.coderInvalidValue) }
    #expect(first.content == "Late")
}

@Test func everyEffectGivesItsWireForm() async throws {
    let prompt = HumanCard.prompt("Where?", options: ["Porch", .identified(id: "n", label: "Neighbour")])
    let reply = Reply(
        content: "Done",
        files: [.fromURL("https://example.com/a.pdf", filename: "a.pdf")],
        typing: .status("Working"),
        signals: [
            .clearMetadata(),
            .setMetadata(key: "tries", value: 2),
            .deleteMetadata("draft"),
            .trigger("late", to: ["ada", .topic("drivers")]),
            .human(kind: .choose, requestId: "hr_1", card: prompt, ttlSeconds: 60, to: "ada"),
        ],
        toolResults: [ToolResult(toolCallId: "c1", output: ["ok": true])],
        toolApprovalRequest: .init(approvalId: "a1", toolCallId: "c2", name: "refund", from: "bot"),
        addReactions: [AddReaction(messageId: "m1", emojiName: "check")],
        deleteMessages: [DeleteMessage(messageId: "m2")],
        resolve: Resolve(summary: "Fixed")
    )
    let json = """
        {"reply": {"markdown": "Done", "files": [{"filename": "a.pdf", "url": "https://example.com/a.pdf"}]},
         "typing": {"status": "Working"},
         "signals": [
          {"type": "metadata", "action": "clear"},
          {"type": "metadata", "action": "set", "key": "tries", "value": 2},
          {"type": "metadata", "action": "delete", "key": "draft"},
          {"type": "trigger", "workflowId": "late", "to": ["ada", {"type": "Topic", "topicKey": "drivers"}]},
          {"type": "human", "kind": "choose", "requestId": "hr_1", "ttlSeconds": 60, "to": "ada",
           "card": {"title": "Where?", "options": ["Porch", {"id": "n", "label": "Neighbour"}]}}
         ],
         "toolResults": [{"toolCallId": "c1", "output": {"ok": true}}],
         "toolApprovalRequest": {"approvalId": "a1", "toolCallId": "c2", "name": "refund", "from": "bot"},
         "addReactions": [{"messageId": "m1", "emojiName": "check"}],
         "deleteMessages": [{"messageId": "m2"}],
         "resolve": {"summary": "Fixed"}}
        """
    try await expect(.reply(reply), toArriveAs: json)
}

@Test func anEditAndAnErrorGiveTheirWireForms() async throws {
    try await expect(
        .edit(Edit(messageId: "m1", content: "New", typing: .stop)),
        toArriveAs: #"{"edit": {"messageId": "m1", "content": {"markdown": "New"}}, "typing": "stop"}"#)
    try await expect(.error, toArriveAs: #"{"error": true}"#)
}

@Test func aPostReturnsItsMessageAndAnEffectReturnsNothing() async throws {
    try await withEmulator { novu in
        let client = try novu.client()
        let sent = try #require(try await client.sendReply(agentId: agent, request: hello))
        #expect(try await novu.messages().map { $0["id"] } == [.string(sent.messageId)])
        #expect(sent.platformThreadId != nil)
        for reply in [Reply(typing: .start), Reply(signals: [.trigger("late")]), Reply(resolve: Resolve())] {
            #expect(try await client.sendReply(agentId: agent, request: request(.reply(reply))) == nil)
        }
    }
}

@Test func everyJSONValueArrivesAsGiven() async throws {
    let output: JSONValue = [
        nil, true, 0, .integer(.min), 9_007_199_254_740_993, 0.1, -2.5, "", "\u{FEFF}é😀\"\\/\n\0", [], [:],
        ["b": nil, "a": [["": false]]],
    ]
    let expected =
        #"[null,true,0,-9223372036854775808,9007199254740993,0.1,-2.5,"","\#u{FEFF}é😀\"\\/\n\u0000",[],{},"#
        + #"{"a":[{"":false}],"b":null}]"#
    try await withEmulator { novu in
        let client = try novu.client()
        let typed = Reply(toolResults: [ToolResult(toolCallId: "c", output: output)])
        try await client.sendReply(agentId: agent, request: request(.reply(typed)))
        let json = wire(["toolResults": [["toolCallId": "c", "output": output]]])
        try await client.sendReply(agentId: agent, json: json)
        #expect(try await novu.control("requests").text.components(separatedBy: expected).count == 3)
        let log = try await client.rawRequest(method: "GET", path: "/_emulator/requests")
        #expect(log["requests"]?[1]?["body"] == json)
    }
}

@Test func aRawRequestReturnsTheWholeResponse() async throws {
    try await withEmulator { novu in
        let (client, path, body) = (try novu.client(), "/v1/agents/helpdesk/reply", wire(["typing": "stop"]))
        let response = try await client.rawRequest(
            method: "post", path: path, json: body, idempotencyKey: "k")
        #expect(response == ["data": nil])
        let sent = try #require(try await novu.requests().first)
        #expect(sent["body"] == body && sent["idempotencyKey"] == "k")
        let error = try await failure { try await client.rawRequest(method: "GET", path: "/v1/../x") }
        #expect(error.violations.places == ["path-id path"])
    }
}

@Test func fileHelpersEncodeAndRefuse() async throws {
    let expected = OutgoingFile(filename: "code.txt", mimeType: "text/plain", data: "NDcxMQ==")
    #expect(try OutgoingFile.fromBytes(Data("4711".utf8), filename: "code.txt") == expected)

    let folder = FileManager.default.temporaryDirectory.appending(path: UUID().uuidString)
    try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
    defer { try? FileManager.default.removeItem(at: folder) }
    try Data("4711".utf8).write(to: folder.appending(path: "code.txt"))
    #expect(try OutgoingFile.fromPath("\(folder.path)/code.txt") == expected)

    let missing = try await failure { try OutgoingFile.fromPath("\(folder.path)/none.txt") }
    #expect(missing.violations.places == ["file-unreadable $"] && missing.message.contains("none.txt"))
    let large = try await failure { try OutgoingFile.fromBytes(Data(count: 100_000_000), filename: "a") }
    #expect(large.kind == .validation && large.violations.places == ["file-inline-size $"])
}
