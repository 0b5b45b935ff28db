extension Turn {
    /// Shows markdown as it is produced: by paced edits where the platform allows them, and else as typing
    /// and then the whole text. If `chunks` throws, the text so far stays and the error is rethrown.
    ///
    /// - Returns: The last message, or nil if the text was blank.
    @discardableResult
    public func stream<Chunks: AsyncSequence>(_ chunks: Chunks) async throws -> MessageHandle?
    where Chunks.Element: StringProtocol {
        try await write { writer in
            for try await chunk in chunks { try writer.add(chunk) }
        }
    }

    /// Streams a sequence that is not asynchronous.
    @discardableResult
    public func stream<Chunks: Sequence>(_ chunks: Chunks) async throws -> MessageHandle?
    where Chunks.Element: StringProtocol {
        try await write { writer in
            for chunk in chunks { try writer.add(chunk) }
        }
    }

    private func write(_ produce: (NativeStream) async throws -> Void) async throws -> MessageHandle? {
        try Task.checkCancellation()
        let writer = try callNative { try native.startStream() }
        do {
            try await produce(writer)
            // A cancelled `AsyncStream` ends as if it were complete.
            try Task.checkCancellation()
        } catch {
            try? await awaitNative { try await writer.interrupt(cancellation: $0) }
            throw error
        }
        return try await awaitNative { try await writer.finish(cancellation: $0) }.map(messageHandle)
    }
}

extension NativeStream {
    fileprivate func add(_ chunk: some StringProtocol) throws {
        try Task.checkCancellation()
        try callNative { try push(text: Walk.checked(String(chunk), as: "chunks")) }
    }
}
