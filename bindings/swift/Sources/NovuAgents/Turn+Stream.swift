extension Turn {
    /// Shows markdown as it is produced: by paced edits where the platform allows them, and else as typing
    /// and then the whole text. If `chunks` throws, the text so far stays and the error is rethrown.
    ///
    /// - Returns: The last message, or nil if the text was blank.
    @discardableResult
    public func stream<Chunks: AsyncSequence>(_ chunks: Chunks) async throws -> MessageHandle?
    where Chunks.Element: StringProtocol {
        try await write { stream in
            for try await chunk in chunks { try push(chunk, to: stream) }
        }
    }

    /// Streams a sequence that is not asynchronous.
    @discardableResult
    public func stream<Chunks: Sequence>(_ chunks: Chunks) async throws -> MessageHandle?
    where Chunks.Element: StringProtocol {
        try await write { stream in
            for chunk in chunks { try push(chunk, to: stream) }
        }
    }

    private func write(_ produce: (NativeStream) async throws -> Void) async throws -> MessageHandle? {
        try Task.checkCancellation()
        let stream = try callNative { try core.native.openStream() }
        do {
            try await produce(stream)
            // A cancelled `AsyncStream` ends as if it were complete.
            try Task.checkCancellation()
            stream.finish()
        } catch  where Task.isCancelled {
            stream.interrupt()
            throw error
        } catch {
            stream.fail(thrown: core.keep(error))
        }
        return try await core.wait { try await stream.join(cancellation: $0) }.map(messageHandle)
    }

    private func push(_ chunk: some StringProtocol, to stream: NativeStream) throws {
        try Task.checkCancellation()
        let text = try core.walked { try Walk.checked(String(chunk), as: "chunks") }
        try callNative { try stream.push(text: text) }
    }
}
