/// A client of one Novu environment. Make one and share it: its copies use the same connections.
///
/// Calls throw ``NovuError``. Cancelling the task stops a call and its retries, and throws
/// `CancellationError`; a request that had already left may still take effect.
public struct Client: Sendable {
    private let native: NativeClient

    init(options: Arguments) throws {
        NovuLog.install()
        native = try callNative { try NativeClient(options: options.given, host: "swift") }
    }

    func runTurn<Value: Sendable>(
        _ conversation: ConversationRef, options: Arguments, isolation: isolated (any Actor)?,
        _ body: (Turn) async throws -> Value
    ) async throws -> Value {
        try Task.checkCancellation()
        let own = try callNative {
            try native.openTurn(conversation: Walk.checked(conversation), options: options.given)
        }
        let core = TurnCore(own.turn())
        let value: Value
        do {
            value = try await body(Turn(core: core))
        } catch {
            try? await end(own, core, hasFailed: true)
            throw error
        }
        try await end(own, core, hasFailed: false)
        return value
    }

    /// In a cancelled task this cancels the turn.
    private func end(_ own: NativeOwnTurn, _ core: TurnCore, hasFailed: Bool) async throws {
        try await core.wait {
            try await hasFailed ? own.fail(cancellation: $0) : own.finish(cancellation: $0)
        }
    }

    /// Checks a request and sends it to Novu's `POST /v1/agents/{agentId}/reply`.
    ///
    /// - Parameters:
    ///   - agentId: The agent's identifier.
    ///   - request: What to post, edit or change.
    ///   - idempotencyKey: The `Idempotency-Key` to send in place of a random one.
    ///   - timeout: How long one attempt of this call may take.
    /// - Returns: The message, if one was posted or edited.
    @discardableResult
    public func sendReply(
        agentId: String, request: ReplyRequest, idempotencyKey: String? = nil, timeout: Duration? = nil
    ) async throws -> SentMessage? {
        try await send(agentId, NativeRequest(request), NativeCallOptions(idempotencyKey, timeout))
    }

    /// The same as ``sendReply(agentId:request:idempotencyKey:timeout:)``, for Novu's own JSON.
    @discardableResult
    public func sendReply(
        agentId: String, json: JSONValue, idempotencyKey: String? = nil, timeout: Duration? = nil
    ) async throws -> SentMessage? {
        try await send(agentId, NativeRequest(json), NativeCallOptions(idempotencyKey, timeout))
    }

    /// Calls a route that this client has no method for, and returns the response's whole JSON.
    ///
    /// `path` starts with `/v1/` and may have a query. The body is checked for size only, and only a
    /// `GET` is taken to be safe to repeat.
    @discardableResult
    public func rawRequest(
        method: String,
        path: String,
        json: JSONValue? = .none,
        idempotencyKey: String? = nil,
        timeout: Duration? = nil
    ) async throws -> JSONValue {
        let body = try json.map { try Walk.checked($0).text }
        let options = NativeCallOptions(idempotencyKey, timeout)
        return try await awaitNative { cancellation in
            let response = try await native.rawRequest(
                method: method, path: path, json: body, options: options, cancellation: cancellation)
            return try JSONValue(text: response)
        }
    }

    /// What an app needs to ``Chat`` with an agent as this subscriber, and nothing else. Nothing is sent.
    ///
    /// `context` maps each type of context to an id or `{id, data}`, as in `["tenant": "acme"]`.
    public func chatCredentials(
        agentId: String, subscriberId: String, context: JSONValue? = .none
    ) throws -> ChatCredentials {
        let context = try context.map { try Walk.checked($0, as: "context").text }
        return try callNative {
            try native.chatCredentials(agentId: agentId, subscriberId: subscriberId, context: context)
        }
    }

    private func send(
        _ agentId: String, _ request: NativeRequest, _ options: NativeCallOptions
    ) async throws -> SentMessage? {
        try await awaitNative {
            try await native.sendReply(agentId: agentId, request: request, options: options, cancellation: $0)
        }
    }
}

extension Client: CustomStringConvertible {
    /// Names the API URL, and never the secret key.
    public var description: String { "Client(apiURL: \(native.apiUrl()))" }
}

/// Where Novu's cloud keeps an organisation.
public struct Region: RawRepresentable, Hashable, Sendable {
    /// The region's name.
    public let rawValue: String

    /// Makes a region from its name.
    public init(rawValue: String) { self.rawValue = rawValue }

    /// `https://api.novu.co`
    public static let us = Self(rawValue: "us")
    /// `https://eu.api.novu.co`
    public static let eu = Self(rawValue: "eu")
}
