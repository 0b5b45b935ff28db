/// One stretch of speaking in a conversation. Its effects go out in the order of the calls.
///
/// Each verb checks its arguments when it is called, and throws ``NovuError``. One that is `async` is sent
/// at once. The others are queued: they go with a later request, and the turn's end reports any that failed.
public struct Turn: Sendable {
    let native: NativeTurn

    /// Names this conversation, for a later turn.
    public var conversationRef: ConversationRef { native.conversationRef() }

    /// The metadata that this turn has written.
    public var metadata: ConversationMetadata { ConversationMetadata(turn: native) }

    /// Posts a message.
    ///
    /// - Parameters:
    ///   - markdown: Text that is not blank.
    ///   - files: Its attachments.
    ///   - quote: The platform's id of a message to quote, on WhatsApp and Telegram.
    ///   - key: Names the message within its turn, in place of its position. One key posts once.
    /// - Returns: The message, to edit or delete.
    @discardableResult
    public func reply(
        _ markdown: String, files: [OutgoingFile] = [], quote: String? = nil, key: String? = nil
    ) async throws -> MessageHandle {
        try await post(.post(content: .text(text: markdown), files: files, quote: quote, key: key))
    }

    /// Posts a card.
    @discardableResult
    public func reply(
        _ card: Card, files: [OutgoingFile] = [], quote: String? = nil, key: String? = nil
    ) async throws -> MessageHandle {
        try await post(.post(content: .wholeCard(card: card), files: files, quote: quote, key: key))
    }

    /// Posts a card that is given as Novu's own JSON.
    @discardableResult
    public func reply(
        json: JSONValue, files: [OutgoingFile] = [], quote: String? = nil, key: String? = nil
    ) async throws -> MessageHandle {
        try await post(.post(content: Shown(json), files: files, quote: quote, key: key))
    }

    /// A handle on an earlier message, by the id of its own handle or by its platform's id.
    public func messageHandle(_ id: String) -> MessageHandle {
        MessageHandle(id: id, turn: native)
    }

    /// Shows that the agent is typing. Slack also shows the status.
    public func typing(_ status: String? = nil) async throws {
        try await native.perform(.startTyping(status: status))
    }

    /// Stops the typing indicator. The turn's end does so too.
    public func stopTyping() async throws {
        try await native.perform(.stopTyping)
    }

    /// Asks the user to approve a tool call, with Novu's default wording unless `card` is given.
    public func requestToolApproval(_ toolCall: ToolCall, card: ToolApprovalCard? = nil) async throws {
        try await native.perform(.requestApproval(call: toolCall, card: card.map(Shown.approval)))
    }

    /// Asks for approval with a whole card, whose buttons have the ids `tool-approval:approve:<call id>`
    /// and `tool-approval:deny:<call id>`.
    public func requestToolApproval(_ toolCall: ToolCall, card: Card) async throws {
        try await native.perform(.requestApproval(call: toolCall, card: .wholeCard(card: card)))
    }

    /// Shows a running step on the plan card, where the platform has one.
    public func toolStarted(_ toolCall: ToolCall) async throws {
        try await native.perform(.startTool(call: toolCall))
    }

    /// Keeps what a tool returned in the history.
    public func toolResult(_ result: ToolResult) async throws {
        try await native.perform(.endTool(result: result))
    }

    /// Sends an event of your own to web chat clients. `data` may take 64 KiB.
    public func emit(_ name: String, data: JSONValue) async throws {
        try await native.perform(.emit(name: name, json: Walk.checked(data, as: "data").text))
    }

    /// Sends what is queued, except `resolve`. Failures are still reported when the turn ends.
    public func flush() async throws {
        try await native.perform(.flush)
    }

    /// Starts a Novu workflow, by default for the conversation's subscriber.
    public func trigger(_ workflowId: String, to: Recipients? = nil, payload: JSONValue? = .none) throws {
        let json = try payload.map { try Walk.checked($0, as: "payload").text }
        try native.enqueue(.startWorkflow(workflowId: workflowId, to: to, json: json))
    }

    /// Marks the conversation as resolved, after the turn's last message.
    public func resolve(summary: String? = nil) throws {
        try native.enqueue(.markResolved(summary: summary))
    }

    /// Puts an emoji, such as `thumbs_up`, on a message.
    public func addReaction(messageId: String, emoji: String) throws {
        try native.enqueue(.react(messageId: messageId, emoji: emoji, isAdded: true))
    }

    /// Takes the agent's emoji off a message.
    public func removeReaction(messageId: String, emoji: String) throws {
        try native.enqueue(.react(messageId: messageId, emoji: emoji, isAdded: false))
    }

    /// Deletes a message.
    public func deleteMessage(_ messageId: String) throws {
        try native.enqueue(.deleteLater(messageId: messageId))
    }

    private func post(_ verb: Verb) async throws -> MessageHandle {
        messageHandle(try await native.perform(verb))
    }
}
