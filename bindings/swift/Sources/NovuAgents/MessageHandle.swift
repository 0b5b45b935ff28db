/// A message that its turn can change.
public struct MessageHandle: Sendable, Identifiable {
    /// The id for reactions, and for ``Turn/messageHandle(_:)`` in a later turn.
    public let id: String
    let turn: NativeTurn

    /// Replaces its content. WhatsApp and email refuse this.
    public func edit(_ markdown: String, files: [OutgoingFile] = []) async throws {
        try await turn.perform(.change(messageId: id, content: .text(text: markdown), files: files))
    }

    /// Replaces its content with a card.
    public func edit(_ card: Card, files: [OutgoingFile] = []) async throws {
        try await turn.perform(.change(messageId: id, content: .wholeCard(card: card), files: files))
    }

    /// Replaces its content with a card that is given as Novu's own JSON.
    public func edit(json: JSONValue, files: [OutgoingFile] = []) async throws {
        try await turn.perform(.change(messageId: id, content: Shown(json), files: files))
    }

    /// Deletes it.
    public func delete() async throws {
        try await turn.perform(.deleteNow(messageId: id))
    }
}
