/// One subscriber's chat with one agent, for an app. It never holds the secret key.
///
/// Copies share everything, and releasing the last one closes the chat. Calls throw ``NovuError``.
/// Cancelling the task stops a call and throws `CancellationError`; a request that had already left may
/// still take effect.
public struct Chat: Sendable {
    private let native: NativeChat

    static func signIn(
        _ applicationIdentifier: String, _ credentials: ChatCredentials, _ options: NativeChatOptions
    ) async throws -> Chat {
        let credentials = try Walk.checked(credentials)
        NovuLog.install()
        let native = try await awaitNative {
            try await connectChat(
                applicationIdentifier: applicationIdentifier, credentials: credentials, options: options,
                host: "swift", cancellation: $0)
        }
        return Chat(native: native)
    }

    /// The chat as it is now.
    public var snapshot: ChatSnapshot {
        get throws { try callNative { try native.snapshot() } }
    }

    /// The chat as it is now, and again after each change.
    public var snapshots: ChatSnapshots { ChatSnapshots(chat: native) }

    /// Sends a message and returns its id. It shows at once as `sending`, and then as `sent`, or as
    /// `failed` if this call fails or is cancelled.
    @discardableResult
    public func send(_ text: String) async throws -> String {
        let text = try Walk.checked(text, as: "text")
        return try await awaitNative { try await native.send(text: text, metadata: nil, cancellation: $0) }
    }

    /// Sends a message with an object that the agent gets as its `metadata`. If Novu would drop that object,
    /// the call fails and nothing is sent. Novu 3.19.0 drops all metadata.
    @discardableResult
    public func send(_ text: String, metadata: JSONValue) async throws -> String {
        let text = try Walk.checked(text, as: "text")
        let json = try Walk.checked(metadata, as: "metadata").text
        return try await awaitNative { try await native.send(text: text, metadata: json, cancellation: $0) }
    }

    /// Sends a failed message again and returns its id. If it had arrived after all, it is not sent twice.
    @discardableResult
    public func retry(messageId: String) async throws -> String {
        try await awaitNative { try await native.retry(messageId: messageId, cancellation: $0) }
    }

    /// Clicks a button, or picks an option, in the card of a message. Two calls are two clicks.
    public func click(messageId: String, actionId: String, value: String? = nil) async throws {
        try await awaitNative {
            try await native.click(messageId: messageId, actionId: actionId, value: value, cancellation: $0)
        }
    }

    /// Answers a tool approval. It stays pending until Novu reports the decision.
    public func answerApproval(_ approvalId: String, _ decision: ChatDecision) async throws {
        try await awaitNative {
            try await native.answerApproval(approvalId: approvalId, decision: decision, cancellation: $0)
        }
    }

    /// Stops the turn that the agent is taking, and returns whether there was one. It fails on Novu 3.19.0.
    @discardableResult
    public func stop() async throws -> Bool {
        try await awaitNative { try await native.stop(cancellation: $0) }
    }

    /// Loads the messages before the oldest one, if a snapshot says that there are more.
    public func loadOlder() async throws {
        try await awaitNative { try await native.loadOlder(cancellation: $0) }
    }

    /// A page of the subscriber's conversations with this agent. `after` is an earlier page's `next`.
    public func conversations(after: String? = nil) async throws -> ChatConversationPage {
        try await awaitNative { try await native.conversations(after: after, cancellation: $0) }
    }

    /// Turns to another conversation, or with nil to a new one that the next message starts.
    /// If that fails, the chat stays where it was.
    public func open(conversationId: String?) async throws {
        try await awaitNative {
            try await native.openConversation(conversationId: conversationId, cancellation: $0)
        }
    }

    // The next three can fail only by a panic, which Rust has then printed.

    /// Drops the socket and stops all background work, for an app that leaves the foreground.
    public func pause() { try? native.pause() }

    /// Opens the socket again and catches up. While reconnecting or refused, it tries at once.
    public func resume() { try? native.resume() }

    /// Drops the socket, fails the calls that are under way and ends the snapshots, for good.
    public func close() { try? native.shutDown() }
}

/// A chat's snapshots. Each loop over them starts with the current one, and a slow one skips to the latest.
///
/// A loop keeps the chat open. It ends after a snapshot whose connection is `closed`, and throws
/// `CancellationError` when its task is cancelled.
public struct ChatSnapshots: AsyncSequence, Sendable {
    let chat: NativeChat

    /// Starts at the current snapshot.
    public func makeAsyncIterator() -> AsyncIterator { AsyncIterator(chat: chat, reader: chat.snapshots()) }

    /// Waits for changes. It buffers none.
    public struct AsyncIterator: AsyncIteratorProtocol {
        let chat: NativeChat
        let reader: NativeSnapshots

        /// The latest snapshot, once it is newer than the one before.
        public mutating func next() async throws -> ChatSnapshot? {
            defer { withExtendedLifetime(chat) {} }
            return try await awaitNative { try await reader.next(cancellation: $0) }
        }
    }
}

extension ChatMessage: Identifiable {}

extension ChatConversation: Identifiable {}
