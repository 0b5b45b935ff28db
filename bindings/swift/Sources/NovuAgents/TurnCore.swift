import Foundation

/// Arguments or options, by their names in the core.
typealias Arguments = [String: Argument?]

extension Arguments {
    var given: [String: Argument] { compactMapValues { $0 } }
}

/// How a turn's calls cross into Rust, and its failures come back. The lock guards the one variable.
final class TurnCore: @unchecked Sendable {
    let native: NativeTurn

    private let lock = NSLock()
    /// The errors of the turn's own code, which Rust knows by their index.
    private var thrown: [any Error] = []

    init(_ native: NativeTurn) { self.native = native }

    /// Gives the id of a human request.
    @discardableResult
    func queue(_ verb: String, _ arguments: @autoclosure () throws -> Arguments = [:]) throws -> String? {
        let arguments = try walked(arguments).given
        return try callNative { try native.queue(verb: verb, arguments: arguments) }
    }

    /// Gives the id of a message that was posted.
    @discardableResult
    func send(_ verb: String, _ arguments: @autoclosure () throws -> Arguments = [:]) async throws -> String?
    {
        let arguments = try walked(arguments).given
        return try await wait { try await native.send(verb: verb, arguments: arguments, cancellation: $0) }
    }

    /// A value that cannot cross does not undo what the turn has already done, and its error must say so.
    func walked<Value>(_ walk: () throws -> Value) throws -> Value {
        do {
            return try walk()
        } catch let error as NovuError {
            throw NovuError(refusal: error, outcome: Outcome(rawValue: native.refusalOutcome()))
        }
    }

    func keep(_ error: any Error) -> NativeThrown {
        lock.withLock {
            thrown.append(error)
            return NativeThrown(number: UInt64(thrown.count - 1), description: "\(error)")
        }
    }

    func wait<Value: Sendable>(_ call: (Cancellation) async throws -> Value) async throws -> Value {
        do {
            return try await awaitNative { cancellation in
                do {
                    return try await call(cancellation)
                } catch NativeError.Unseen(let failure) {
                    // A cancelled task has stopped listening, so the failure is left to the turn's end.
                    try Task.checkCancellation()
                    try failure.see()
                    throw NovuError(bug: "a failure was lost")
                }
            }
        } catch NativeError.Thrown(let number) {
            throw lock.withLock { thrown[Int(number)] }
        }
    }
}

/// The id that the table says a verb gives.
func required(_ id: String?) throws -> String {
    guard let id else { throw NovuError(bug: "a verb gave no id") }
    return id
}
