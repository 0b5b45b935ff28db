/// A client of one Novu environment. Make one and share it: its copies use the same connections.
///
/// Calls throw ``NovuError``. Cancelling the task stops a call and its retries, and throws
/// `CancellationError`; a request that had already left may still take effect.
public struct Client: Sendable {
    private let native: NativeClient

    /// Checks the options. Nothing is sent until the first call.
    ///
    /// - Parameters:
    ///   - secretKey: The environment's secret key. The default is `NOVU_SECRET_KEY`.
    ///   - apiURL: Where Novu is, if you host it yourself. The default is `NOVU_API_URL`, or else the US.
    ///   - region: Which of Novu's clouds to use, in place of `apiURL`.
    ///   - timeout: How long one attempt may take. The default is 30 seconds.
    ///   - maxRetries: How often a request may be resent, where that is safe. The default is 4.
    ///   - resendWhenUnsure: Resend even a request that may have taken effect, at the risk of posting twice.
    ///   - caFile: The path of a PEM file of certificates to trust in place of the system's.
    public init(
        secretKey: String? = nil,
        apiURL: String? = nil,
        region: Region? = nil,
        timeout: Duration? = nil,
        maxRetries: Int? = nil,
        resendWhenUnsure: Bool = false,
        caFile: String? = nil
    ) throws {
        let options = NativeOptions(
            secretKey: secretKey, apiURL: apiURL, region: region, timeout: timeout, maxRetries: maxRetries,
            resendWhenUnsure: resendWhenUnsure, caFile: caFile)
        NovuLog.install()
        native = try callNative { try NativeClient(options: options, bearerToken: nil, host: "swift") }
    }

    /// Runs `body` as a turn in a conversation.
    ///
    /// When `body` returns, what it queued is sent, and an effect that failed unseen fails the turn. When
    /// it throws or the task is cancelled, what it queued is dropped, and the user is shown nothing.
    ///
    /// - Parameters:
    ///   - conversation: Where to speak.
    ///   - key: Names the piece of work, such as a job's id. A turn that runs again with the same key
    ///     posts none of its messages twice.
    ///   - allowReplyRoute: Lets a turn with a key go on over the reply route where the server has no
    ///     ingest route. There, a second run posts its messages again.
    ///   - isolation: The actor that `body` runs on, which is the caller's.
    ///   - body: What to say and do.
    /// - Returns: What `body` returned.
    @discardableResult
    public func turn<Value: Sendable>(
        _ conversation: ConversationRef,
        key: String? = nil,
        allowReplyRoute: Bool = false,
        isolation: isolated (any Actor)? = #isolation,
        _ body: (Turn) async throws -> Value
    ) async throws -> Value {
        try Task.checkCancellation()
        let own = try callNative {
            try NativeOwnTurn(
                client: native, conversation: Walk.checked(conversation), key: key,
                allowReplyRoute: allowReplyRoute)
        }
        let value: Value
        do {
            value = try await body(Turn(native: own.turn()))
        } catch {
            try? await end(own, hasFailed: true)
            throw error
        }
        try await end(own, hasFailed: false)
        return value
    }

    /// In a cancelled task this cancels the turn.
    private func end(_ turn: NativeOwnTurn, hasFailed: Bool) async throws {
        try await awaitNative { try await turn.end(hasFailed: hasFailed, cancellation: $0) }
    }

    /// Checks a request and sends it to the reply route.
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
