// Requests to a person. Each is queued, and returns the id that its answer will carry.

extension Turn {
    /// Asks a person for free text.
    ///
    /// - Parameters:
    ///   - prompt: The question.
    ///   - to: Up to 50 subscribers to ask. The default is the conversation's.
    ///   - sender: Who is asking.
    ///   - ttl: How long the request stays open, from a minute to five days. The default is a day.
    ///   - requestId: The request's id, in place of a random one. A whole card needs it for its buttons.
    /// - Returns: The id that the answer will carry.
    @discardableResult
    public func ask(
        _ prompt: String, to: [String]? = nil, sender: String? = nil, ttl: Duration? = nil,
        requestId: String? = nil
    ) throws -> String {
        try request(.text, .text(text: prompt), [], to, sender, ttl, requestId)
    }

    /// The same, with Novu's wording or a whole card.
    @discardableResult
    public func ask(
        _ prompt: HumanCard, to: [String]? = nil, sender: String? = nil, ttl: Duration? = nil,
        requestId: String? = nil
    ) throws -> String {
        try request(.text, .question(prompt: prompt), [], to, sender, ttl, requestId)
    }

    /// Asks a person for yes or no, with the options of `ask`.
    @discardableResult
    public func askApproval(
        _ prompt: String, to: [String]? = nil, sender: String? = nil, ttl: Duration? = nil,
        requestId: String? = nil
    ) throws -> String {
        try request(.approval, .text(text: prompt), [], to, sender, ttl, requestId)
    }

    /// The same, with Novu's wording or a whole card.
    @discardableResult
    public func askApproval(
        _ prompt: HumanCard, to: [String]? = nil, sender: String? = nil, ttl: Duration? = nil,
        requestId: String? = nil
    ) throws -> String {
        try request(.approval, .question(prompt: prompt), [], to, sender, ttl, requestId)
    }

    /// Asks a person for one of two to ten `options`, with the other options of `ask`.
    @discardableResult
    public func askChoice(
        _ prompt: String, options: [String], to: [String]? = nil, sender: String? = nil, ttl: Duration? = nil,
        requestId: String? = nil
    ) throws -> String {
        try request(.choice, .text(text: prompt), options.map(Choice.label), to, sender, ttl, requestId)
    }

    /// The same, with Novu's wording or a whole card.
    @discardableResult
    public func askChoice(
        _ prompt: HumanCard, options: [Choice], to: [String]? = nil, sender: String? = nil,
        ttl: Duration? = nil, requestId: String? = nil
    ) throws -> String {
        try request(.choice, .question(prompt: prompt), options, to, sender, ttl, requestId)
    }

    /// Tells a person something that needs no answer, with the options of `ask`.
    @discardableResult
    public func tell(
        _ prompt: String, to: [String]? = nil, sender: String? = nil, ttl: Duration? = nil,
        requestId: String? = nil
    ) throws -> String {
        try request(.nothing, .text(text: prompt), [], to, sender, ttl, requestId)
    }

    /// The same, with Novu's wording or a whole card.
    @discardableResult
    public func tell(
        _ prompt: HumanCard, to: [String]? = nil, sender: String? = nil, ttl: Duration? = nil,
        requestId: String? = nil
    ) throws -> String {
        try request(.nothing, .question(prompt: prompt), [], to, sender, ttl, requestId)
    }

    private func request(
        _ asking: Asking, _ prompt: Shown, _ options: [Choice], _ to: [String]?, _ sender: String?,
        _ ttl: Duration?, _ requestId: String?
    ) throws -> String {
        try native.enqueue(
            .ask(
                asking: asking, prompt: prompt, options: options, to: to, sender: sender,
                ttlSeconds: ttl?.inSeconds, requestId: requestId))
    }
}
