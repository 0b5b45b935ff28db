// Every call into Rust goes through `callNative` or `awaitNative`, which give its errors their public form.

import Foundation

func callNative<Value>(_ call: () throws -> Value) throws -> Value {
    do {
        return try call()
    } catch {
        throw translated(error)
    }
}

/// UniFFI does not pass a task's cancellation on to Rust, so each call takes a token that does.
func awaitNative<Value: Sendable>(_ call: (Cancellation) async throws -> Value) async throws -> Value {
    let cancellation = Cancellation()
    do {
        return try await withTaskCancellationHandler {
            try await call(cancellation)
        } onCancel: {
            cancellation.cancel()
        }
    } catch {
        throw translated(error)
    }
}

private func translated(_ error: any Error) -> any Error {
    switch error {
    case NativeError.Failed(let details): NovuError(details)
    case NativeError.Cancelled: CancellationError()
    case is NovuError, is CancellationError, NativeError.Thrown: error
    default: NovuError(bug: error.localizedDescription)
    }
}

extension NativeRequest {
    init(_ request: ReplyRequest) throws {
        self = .typed(request: try Walk.checked(request))
    }

    init(_ json: JSONValue) throws {
        self = .json(text: try Walk.checked(json).text)
    }
}

extension NativeCallOptions {
    init(_ idempotencyKey: String?, _ timeout: Duration?) {
        self.init(idempotencyKey: idempotencyKey, timeoutSeconds: timeout?.inSeconds)
    }
}

extension Duration {
    var inSeconds: Double { self / .seconds(1) }
}
