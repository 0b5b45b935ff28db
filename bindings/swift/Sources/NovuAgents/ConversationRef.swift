extension ConversationRef: Codable {
    /// Reads a reference that any language's package wrote, and checks it.
    public init(from decoder: any Decoder) throws {
        let json = try Walk.checked(JSONValue(from: decoder))
        self = try callNative { try conversationFromJson(json: json.text) }
    }

    /// Writes the reference, to store or to put on a queue.
    public func encode(to encoder: any Encoder) throws {
        try JSONValue(text: conversationToJson(conversation: Walk.checked(self))).encode(to: encoder)
    }
}
