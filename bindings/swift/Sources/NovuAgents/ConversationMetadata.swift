/// A conversation's metadata as a turn sees it, which is only what that turn wrote. Changes are queued.
public struct ConversationMetadata: Sendable {
    let turn: NativeTurn

    /// Every value that this turn has stored.
    public var current: [String: JSONValue] {
        guard case .object(let members)? = try? JSONValue(text: turn.metadataJson()) else { return [:] }
        return members
    }

    /// A value that this turn has stored.
    public func get(_ key: String) -> JSONValue? {
        guard let text = turn.metadataValueJson(key: key) else { return .none }
        return try? JSONValue(text: text)
    }

    /// Stores any JSON value but null.
    public func set(_ key: String, _ value: JSONValue) throws {
        try turn.enqueue(.setValue(key: key, json: Walk.checked(value, as: "value").text))
    }

    /// Removes a value.
    public func delete(_ key: String) throws {
        try turn.enqueue(.deleteValue(key: key))
    }

    /// Removes every value.
    public func clear() throws {
        try turn.enqueue(.clearValues)
    }
}
