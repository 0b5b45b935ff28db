import Foundation
import NovuAgents
import Testing

@Test func everyConformanceCaseIsRefusedOrSent() async throws {
    let file = URL(fileURLWithPath: #filePath).appending(path: "../../../../../tests/conformance/reply.json")
    let cases = try elements(parse(String(contentsOf: file.standardized, encoding: .utf8)))
    try #require(!cases.isEmpty)
    try await withEmulator { novu in
        let client = try novu.client()
        for item in cases {
            let (name, body) = (Comment("\(item["name"] ?? "")"), expanded(try #require(item["body"])))
            try await novu.control("reset", post: [:])
            let violations = validateReply(json: body)
            if case .string(let rule) = item["clientRule"] {
                let paths = violations.filter { $0.rule == rule }.map { JSONValue.string($0.path) }
                #expect(item["path"].map(paths.contains) ?? !paths.isEmpty, name)
                let error = try await failure { try await client.sendReply(agentId: agent, json: body) }
                #expect(error.kind == .validation && error.violations == violations, name)
                #expect(try await novu.requests().isEmpty, name)
            } else {
                #expect(item["clientRule"] == JSONValue.null && violations.isEmpty, name)
                do {
                    try await client.sendReply(agentId: agent, json: body)
                } catch let error as NovuError {
                    #expect(error.status.map { .integer(Int64($0)) } == item["serverStatus"], name)
                }
                #expect(try await novu.requests().count == 1, name)
            }
        }
    }
}

private func expanded(_ json: JSONValue) -> JSONValue {
    if case .string(let text) = json["$repeat"], case .integer(let times) = json["times"] {
        return .string(String(repeating: text, count: Int(times)))
    }
    switch json {
    case .array(let elements): return .array(elements.map(expanded))
    case .object(let members): return .object(members.mapValues(expanded))
    default: return json
    }
}
