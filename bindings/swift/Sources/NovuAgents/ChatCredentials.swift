extension ChatCredentials: Codable {
    /// Reads credentials that your server wrote as JSON, with any language's package.
    public init(from decoder: any Decoder) throws {
        let json = try Walk.checked(JSONValue(from: decoder))
        self = try callNative { try credentialsFromJson(json: json.text) }
    }

    /// Writes the credentials with their hashes, for your server to give to its app.
    public func encode(to encoder: any Encoder) throws {
        let json = try callNative { try credentialsToJson(credentials: Walk.checked(self)) }
        try JSONValue(text: json).encode(to: encoder)
    }
}

extension ChatCredentials: CustomStringConvertible, CustomReflectable {
    /// Names the agent and the subscriber, and never a hash.
    public var description: String { "ChatCredentials(agentId: \(agentId), subscriberId: \(subscriberId))" }

    /// Keeps the hashes out of `dump`.
    public var customMirror: Mirror {
        Mirror(self, children: ["agentId": agentId, "subscriberId": subscriberId, "context": context as Any])
    }
}

extension ChatCredentials: Walkable {
    func accept(_ walk: inout Walk) throws {
        try walk.member("context", context)
    }
}
