import Foundation
import NovuAgents
import Testing

@Test func theSharedScenarioGivesItsEvents() async throws {
    let file = URL(fileURLWithPath: #filePath + "/../../../../../tests/scenarios/turn.json").standardized
    var text = try String(contentsOf: file, encoding: .utf8)
    let scenario = try parse(text)
    try await withEmulator { novu in
        var messages: [String: MessageHandle] = [:]
        try await novu.client().turn(slack, key: scenario.text("key")) { turn in
            for step in try elements(scenario["steps"]) { try await perform(step, in: turn, &messages) }
        }
        let events = try await novu.events()
        let ids = try events.filter { $0["type"] == "message" }.map { try $0.text("messageId") }
        #expect(Set(ids).count == ids.count)
        for (index, id) in ids.enumerated() {
            text = text.replacingOccurrences(of: "{{msg:\(index + 1)}}", with: id)
        }
        #expect(try events == elements(parse(text)["events"]))
    }
}

private func perform(_ step: JSONValue, in turn: Turn, _ messages: inout [String: MessageHandle]) async throws
{
    let text = step.text
    let json = { (name: String) in try #require(step[name]) }
    let toolCall = { try ToolCall(id: text("id"), name: text("name"), input: step["input"]) }
    switch try text("verb") {
    case "typing": try await turn.typing(text("status"))
    case "stopTyping": try await turn.stopTyping()
    case "setMetadata": try turn.metadata.set(text("key"), json("value"))
    case "deleteMetadata": try turn.metadata.delete(text("key"))
    case "addReaction": try turn.addReaction(messageId: text("messageId"), emoji: text("emoji"))
    case "removeReaction": try turn.removeReaction(messageId: text("messageId"), emoji: text("emoji"))
    case "resolve": try turn.resolve(summary: text("summary"))
    case "reply": messages[try text("as")] = try await reply(step, in: turn)
    case "edit": try await messages[text("message")]?.edit(text("markdown"))
    case "delete": try await messages[text("message")]?.delete()
    case "toolStarted": try await turn.toolStarted(toolCall())
    case "requestToolApproval": try await turn.requestToolApproval(toolCall())
    case "toolResult":
        try await turn.toolResult(
            ToolResult(toolCallId: text("toolCallId"), output: step["output"], preview: text("preview")))
    case "trigger": try turn.trigger(text("workflowId"), to: .id(text("to")), payload: step["payload"])
    case "askChoice":
        let seconds = try JSONDecoder().decode(Int.self, from: JSONEncoder().encode(json("ttlSeconds")))
        try turn.askChoice(
            text("prompt"), options: step.texts("options"), sender: text("sender"), ttl: .seconds(seconds),
            requestId: text("requestId"))
    case "emit": try await turn.emit(text("name"), data: json("data"))
    case "stream": try await turn.stream(step.texts("chunks"))
    case let verb: Issue.record("unknown verb \(verb)")
    }
}

private func reply(_ step: JSONValue, in turn: Turn) async throws -> MessageHandle {
    if let markdown = try? step.text("markdown") {
        let files = try elements(step["files"]).map {
            try OutgoingFile.fromBytes(Data($0.text("text").utf8), filename: $0.text("filename"))
        }
        return try await turn.reply(markdown, files: files)
    }
    let button = try CardControl.button(id: step.text("buttonId"), label: step.text("buttonLabel"))
    let card = try Card(
        title: step.text("cardTitle"), children: [.text(step.text("cardText")), .actions([button])])
    return try await turn.reply(card, quote: step.text("quote"))
}
