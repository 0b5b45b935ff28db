import Foundation

/// Where the library's log lines go. There is one destination for the whole process.
public enum NovuLog {
    /// Is given each line, on any thread, and must neither block nor call this library. While it is nil,
    /// warnings and errors go to standard error.
    public static var handler: (@Sendable (_ level: LogLevel, _ line: String) -> Void)? {
        get { Sink.shared.handler }
        set { Sink.shared.handler = newValue }
    }

    private static let installation: Void = installLogSink(sink: Sink.shared)

    static func install() { installation }
}

/// How serious a log line is. Later versions may add levels.
public struct LogLevel: RawRepresentable, Hashable, Sendable, CustomStringConvertible {
    /// The name that every language uses, such as `warn`.
    public let rawValue: String
    /// The name that every language uses.
    public var description: String { rawValue }

    /// Makes a level from its name.
    public init(rawValue: String) { self.rawValue = rawValue }

    /// Something failed.
    public static let error = Self(rawValue: "error")
    /// Something may not reach the user as it was meant.
    public static let warn = Self(rawValue: "warn")
    /// An ordinary event.
    public static let info = Self(rawValue: "info")
}

/// The lock guards its one variable.
private final class Sink: LogSink, @unchecked Sendable {
    static let shared = Sink()

    private let lock = NSLock()
    private var guarded: (@Sendable (LogLevel, String) -> Void)?

    var handler: (@Sendable (LogLevel, String) -> Void)? {
        get { lock.withLock { guarded } }
        set { lock.withLock { guarded = newValue } }
    }

    func write(record: NativeRecord) {
        let (level, line) = (LogLevel(rawValue: record.level), record.line)
        if let handler {
            handler(level, line)
        } else if level != .info {
            try? FileHandle.standardError.write(contentsOf: Data("novu-agents \(level): \(line)\n".utf8))
        }
    }
}
