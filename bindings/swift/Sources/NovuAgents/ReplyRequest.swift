// What the generator adds to the other data types, for those that Rust defines by hand.

extension Content: ExpressibleByStringInterpolation {
    /// A literal is markdown.
    public init(stringLiteral value: String) { self = .markdown(value) }
}

extension ReplyRequest: Walkable {
    func accept(_ walk: inout Walk) throws {
        try walk.member("conversationId", conversationId)
        try walk.member("integrationIdentifier", integrationIdentifier)
        switch action {
        case .reply(let reply):
            try walk.member("reply", reply.content)
            try walk.member("reply", Attachments(files: reply.files))
            try walk.member("typing", reply.typing)
            try walk.member("signals", reply.signals)
            try walk.member("toolResults", reply.toolResults)
            try walk.member("toolApprovalRequest", reply.toolApprovalRequest)
            try walk.member("addReactions", reply.addReactions)
            try walk.member("deleteMessages", reply.deleteMessages)
            try walk.member("resolve", reply.resolve)
        case .edit(let edit):
            try walk.member("edit", edit)
            try walk.member("typing", edit.typing)
        case .error: break
        }
    }
}

extension Edit: Walkable {
    func accept(_ walk: inout Walk) throws {
        try walk.member("messageId", messageId)
        try walk.member("content", content)
        try walk.member("content", Attachments(files: files))
    }
}

extension Content: Walkable {
    func accept(_ walk: inout Walk) throws {
        switch self {
        case .markdown(let text): try walk.member("markdown", text)
        case .card(let card): try walk.member("card", card)
        case .toolApprovalCard(let card): try walk.member("toolApprovalCard", card)
        }
    }
}

extension Typing: Walkable {
    func accept(_ walk: inout Walk) throws {
        if case .status(let status) = self { try walk.member("status", status) }
    }
}

/// On the wire, files are inside the content.
private struct Attachments: Walkable {
    let files: [OutgoingFile]

    func accept(_ walk: inout Walk) throws {
        try walk.member("files", files)
    }
}
