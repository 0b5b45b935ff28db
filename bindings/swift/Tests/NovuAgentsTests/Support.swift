import Foundation
import NovuAgents
import Testing

#if canImport(FoundationNetworking)
    import FoundationNetworking
#endif

let agent = "helpdesk"
let conversation = "6710f3a2c4b5d6e7f8091a2b"
let integration = "slack-helpdesk"

/// A `novu-agents emulate` process, which ends with the test.
final class Emulator: Sendable {
    let url: String
    let secretKey: String
    let applicationIdentifier: String
    private let processId: Int32

    init() throws {
        let (process, output) = (Process(), Pipe())
        let command = try #require(ProcessInfo.processInfo.environment["NOVU_AGENTS_BIN"])
        process.executableURL = URL(fileURLWithPath: command)
        process.arguments = ["emulate", "--json", "--port", "0"]
        process.standardOutput = output
        try process.run()
        processId = process.processIdentifier
        var line = Data()
        while let byte = try output.fileHandleForReading.read(upToCount: 1)?.first, byte != 10 {
            line.append(byte)
        }
        let details = try JSONDecoder().decode([String: String].self, from: line)
        url = try #require(details["url"])
        secretKey = try #require(details["secretKey"])
        applicationIdentifier = try #require(details["applicationIdentifier"])
    }

    deinit { kill(processId, SIGKILL) }

    func client(maxRetries: Int = 0) throws -> Client {
        try Client(secretKey: secretKey, apiURL: url, maxRetries: maxRetries)
    }

    @discardableResult
    func control(
        _ path: String, post body: JSONValue? = .none, method: String = "POST"
    ) async throws -> (status: Int, text: String) {
        var request = URLRequest(url: try #require(URL(string: "\(url)/_emulator/\(path)")))
        request.setValue("ApiKey \(secretKey)", forHTTPHeaderField: "Authorization")
        if let body {
            request.httpMethod = method
            request.setValue("application/json", forHTTPHeaderField: "Content-Type")
            request.httpBody = try JSONEncoder().encode(body)
        }
        let (data, response) = try await URLSession.shared.data(for: request)
        return (try #require(response as? HTTPURLResponse).statusCode, String(decoding: data, as: UTF8.self))
    }

    func inject(_ fault: JSONValue) async throws {
        #expect(try await control("faults", post: fault).status == 200)
    }

    func requests() async throws -> [JSONValue] {
        try await elements(parse(control("requests").text)["requests"])
    }

    func messages() async throws -> [JSONValue] {
        try await elements(parse(control("conversations/\(conversation)").text)["messages"])
    }
}

func withEmulator(_ body: (Emulator) async throws -> Void) async throws {
    let novu = try Emulator()
    defer { withExtendedLifetime(novu) {} }
    try await body(novu)
}

func parse(_ text: String) throws -> JSONValue {
    try JSONDecoder().decode(JSONValue.self, from: Data(text.utf8))
}

func elements(_ json: JSONValue?) throws -> [JSONValue] {
    guard case .array(let elements) = json else { throw CocoaError(.coderValueNotFound) }
    return elements
}

func request(_ action: ReplyAction) -> ReplyRequest {
    ReplyRequest(conversationId: conversation, integrationIdentifier: integration, action: action)
}

/// Novu's own JSON for a request with these actions.
func wire(_ actions: [String: JSONValue]) -> JSONValue {
    var members = actions
    members["conversationId"] = .string(conversation)
    members["integrationIdentifier"] = .string(integration)
    return .object(members)
}

let hello = request(.reply(Reply(content: "Hello")))
/// Safe to repeat, so the client retries it.
let correction = request(.edit(Edit(messageId: "m1", content: "Goodbye")))

func failure<Value>(of call: () async throws -> Value) async throws -> NovuError {
    var thrown: NovuError?
    do {
        _ = try await call()
    } catch let error as NovuError {
        thrown = error
    }
    return try #require(thrown, "the call should have failed")
}

extension [Violation] {
    var places: [String] { map { "\($0.rule) \($0.path)" } }
}

let slack = ConversationRef(agentId: agent, conversationId: conversation, platform: .slack)

extension JSONValue {
    func text(_ name: String) throws -> String {
        guard case .string(let text)? = self[name] else { throw CocoaError(.coderValueNotFound) }
        return text
    }

    func texts(_ name: String) throws -> [String] {
        try elements(self[name]).map { try JSONValue.object([name: $0]).text(name) }
    }
}

extension Emulator {
    /// Every event that reached ingest, however it was batched.
    func events() async throws -> [JSONValue] {
        try await requests().flatMap { try elements($0["body"]?["events"]) }.compactMap { $0["event"] }
    }

    func state() async throws -> JSONValue {
        try await parse(control("conversations/\(conversation)").text)
    }

    func texts() async throws -> [String] {
        try await messages().map { try $0.text("markdown") }
    }
}
