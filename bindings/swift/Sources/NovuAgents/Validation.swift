/// Everything that is wrong with a request for a client's `sendReply`. Nothing is sent.
public func validateReply(_ request: ReplyRequest) -> [Violation] {
    violations { try NativeRequest(request) }
}

/// Everything that is wrong with Novu's own JSON for a client's `sendReply`. Nothing is sent.
public func validateReply(json: JSONValue) -> [Violation] {
    violations { try NativeRequest(json) }
}

private func violations(of request: () throws -> NativeRequest) -> [Violation] {
    do {
        return try callNative { try nativeValidateReply(request: request()) }
    } catch let error as NovuError where !error.violations.isEmpty {
        return error.violations
    } catch {
        // A request that could not be checked must not look valid.
        return [Violation(rule: "internal", path: "$", message: "\(error)")]
    }
}
