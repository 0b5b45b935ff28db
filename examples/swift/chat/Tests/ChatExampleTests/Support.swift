// `cargo xtask test swift` starts the emulator and the Python support agent, and sets the NOVU_ variables.

import Foundation
import NovuAgents
import Observation
import Testing

@testable import ChatExample

#if canImport(FoundationNetworking)
    import FoundationNetworking
#endif

func variable(_ name: String) throws -> String {
    try #require(ProcessInfo.processInfo.environment[name])
}

@discardableResult
func control(_ method: String, _ path: String, _ body: String? = nil) async throws -> JSONValue {
    let url = try variable("NOVU_API_URL")
    var request = URLRequest(url: try #require(URL(string: "\(url)/_emulator/\(path)")))
    request.httpMethod = method
    request.httpBody = body.map { Data($0.utf8) }
    request.setValue("ApiKey \(try variable("NOVU_SECRET_KEY"))", forHTTPHeaderField: "Authorization")
    let (data, response) = try await URLSession.shared.data(for: request)
    try #require((response as? HTTPURLResponse)?.statusCode == 200)
    return try JSONDecoder().decode(JSONValue.self, from: data)
}

/// Shows a screen while `body` runs. `socket` is the scheme of the socket's URL.
@MainActor
func withScreen(
    of subscriber: String, socket: String = "ws", conversationId: String? = nil,
    _ body: @MainActor (ChatViewModel) async throws -> Void
) async throws {
    let url = try variable("NOVU_API_URL")
    let application = try variable("NOVU_APPLICATION_IDENTIFIER")
    // The server's part.
    let json = try JSONEncoder().encode(
        Client(apiURL: url).chatCredentials(agentId: "helpdesk", subscriberId: subscriber))
    let model = ChatViewModel {
        try await Chat.connect(
            applicationIdentifier: application,
            credentials: JSONDecoder().decode(ChatCredentials.self, from: json),
            conversationId: conversationId,
            apiURL: url,
            socketURL: socket + url.dropFirst("http".count)
        )
    }
    let screen = Task { await model.run() }
    defer { screen.cancel() }
    try await model.until { $0.connection == .connected }
    try await body(model)
    screen.cancel()
    await screen.value
    #expect(model.problem == nil)
}

extension ChatViewModel {
    @discardableResult
    func until(_ isReached: (ChatSnapshot) -> Bool) async throws -> ChatSnapshot {
        while true {
            let (changes, change) = AsyncStream<Void>.makeStream()
            let (snapshot, problem) = withObservationTracking {
                (self.snapshot, self.problem)
            } onChange: {
                change.finish()
            }
            try #require(problem == nil)
            if let snapshot, isReached(snapshot) { return snapshot }
            for await _ in changes {}
            try Task.checkCancellation()
        }
    }
}

extension ChatSnapshot {
    /// Each finished text, and each card's title in brackets.
    func lines(of role: ChatRole) -> [String] {
        messages.filter { $0.role == role && $0.status == .sent }.flatMap(\.parts).compactMap { part in
            switch part {
            case .text(let text) where text.state == .done: text.text
            case .card(let card): "[\(card.card.title ?? "")]"
            default: nil
            }
        }
    }
}

func answers(to order: Int) -> [String] {
    ["Order **\(order)** is two days late. Sorry about that.", "[Order \(order)]"]
}
