/// A message that its turn can change.
public struct MessageHandle: Sendable, Identifiable {
    /// The id for reactions, and for ``Turn/messageHandle(_:)`` in a later turn.
    public let id: String
    let core: TurnCore
}
