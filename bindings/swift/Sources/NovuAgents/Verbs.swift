// How a turn's verbs cross into Rust. Each gives the id of the message or request that it made.

extension NativeTurn {
    @discardableResult
    func perform(_ verb: Verb) async throws -> String {
        let verb = try Walk.checked(verb)
        return try await awaitNative { try await send(verb: verb, cancellation: $0) }
    }

    @discardableResult
    func enqueue(_ verb: Verb) throws -> String {
        try callNative { try queue(verb: Walk.checked(verb)) }
    }
}

extension Shown: Walkable {
    init(_ json: JSONValue) throws {
        self = .wire(json: try Walk.checked(json).text)
    }

    func accept(_ walk: inout Walk) throws {
        switch self {
        case .text(let text): try walk.member("markdown", text)
        case .wholeCard(let card): try walk.member("card", card)
        case .approval(let wording): try walk.member("card", wording)
        case .question(let prompt): try walk.member("card", prompt)
        case .wire: break
        }
    }
}

/// A lone string can always cross, and JSON text was walked before it was written.
extension Verb: Walkable {
    func accept(_ walk: inout Walk) throws {
        switch self {
        case .post(let content, let files, _, _), .change(_, let content, let files):
            try content.accept(&walk)
            try walk.member("files", files)
        case .requestApproval(let call, let card):
            try call.accept(&walk)
            try card?.accept(&walk)
        case .startTool(let call): try call.accept(&walk)
        case .endTool(let result): try result.accept(&walk)
        case .startWorkflow(_, let to, _): try walk.member("to", to)
        case .ask(_, let prompt, let options, let to, _, _, _):
            try prompt.accept(&walk)
            try walk.member("options", options)
            try walk.member("to", to)
        case .deleteNow, .startTyping, .stopTyping, .flush, .emit, .setValue, .deleteValue, .clearValues,
            .markResolved, .react, .deleteLater:
            break
        }
    }
}
