/// One stretch of speaking in a conversation. What it sends goes out in the order of the calls.
///
/// Each method checks its arguments when it is called, and throws ``NovuError``. One that is `async` is sent
/// at once. The others are queued: they go with a later request, and the turn's end reports any that failed.
public struct Turn: Sendable {
    let core: TurnCore

    /// Names this conversation, for a later turn.
    public var conversationRef: ConversationRef { core.native.conversationRef() }

    /// The metadata that this turn has written.
    public var metadata: ConversationMetadata { ConversationMetadata(core: core) }

    /// A handle on an earlier message, by the id of its own handle or by its platform's id.
    public func messageHandle(_ id: String) -> MessageHandle {
        MessageHandle(id: id, core: core)
    }
}
