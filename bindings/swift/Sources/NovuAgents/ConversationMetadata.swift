/// A conversation's metadata as a turn sees it, which is only what that turn wrote. Changes are queued.
public struct ConversationMetadata: Sendable {
    let core: TurnCore

    /// Every value that this turn has stored.
    public var current: [String: JSONValue] {
        guard case .object(let members)? = try? JSONValue(text: core.native.metadataJson()) else {
            return [:]
        }
        return members
    }

    /// A value that this turn has stored.
    public func get(_ key: String) -> JSONValue? {
        guard let text = core.native.metadataValueJson(key: key) else { return .none }
        return try? JSONValue(text: text)
    }
}
