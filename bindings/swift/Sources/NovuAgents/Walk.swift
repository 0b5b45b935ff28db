/// Visits a value before it crosses into Rust, and stops at what could not: NaN, or endless depth or size.
struct Walk {
    private static let limits = walkLimits()

    private var segments: [PathSegment] = []
    private var size = 0

    static func checked<Value: Walkable>(_ value: Value) throws -> Value {
        var walk = Walk()
        try value.accept(&walk)
        return value
    }

    /// The same for an argument, which errors then name.
    static func checked<Value: Walkable>(_ value: Value, as name: String) throws -> Value {
        var walk = Walk()
        try walk.member(name, value)
        return value
    }

    mutating func member(_ name: String, _ value: (some Walkable)?) throws {
        guard let value else { return }
        try count(name.utf8.count)
        try descend(.member(name: name), value)
    }

    mutating func descend(_ segment: PathSegment, _ value: some Walkable) throws {
        guard segments.count < Self.limits.depth else { throw refusal(.tooDeep) }
        // Writing a value costs far more than a byte, and shared arrays can hold any number of them.
        try count(Int(Self.limits.valueSize))
        segments.append(segment)
        try value.accept(&self)
        segments.removeLast()
    }

    mutating func count(_ bytes: Int) throws {
        size += bytes
        guard size <= Self.limits.size else { throw refusal(.tooLarge) }
    }

    func refusal(_ problem: InvalidJsonValue) -> NovuError {
        NovuError(invalidJsonError(problem: problem, root: "$", segments: segments))
    }
}

/// A value that shows a ``Walk`` its parts, under the names that they have on the wire.
protocol Walkable {
    func accept(_ walk: inout Walk) throws
}

extension Bool: Walkable {
    func accept(_ walk: inout Walk) {}
}

extension Int64: Walkable {
    func accept(_ walk: inout Walk) {}
}

extension Double: Walkable {
    func accept(_ walk: inout Walk) throws {
        guard isFinite else { throw walk.refusal(.notFinite) }
    }
}

extension String: Walkable {
    func accept(_ walk: inout Walk) throws {
        try walk.count(utf8.count)
    }
}

extension Array: Walkable where Element: Walkable {
    func accept(_ walk: inout Walk) throws {
        for (index, element) in enumerated() {
            try walk.descend(.element(index: UInt32(index)), element)
        }
    }
}

extension JSONValue: Walkable {
    func accept(_ walk: inout Walk) throws {
        switch self {
        case .null, .bool, .integer: break
        case .number(let value): try value.accept(&walk)
        case .string(let value): try value.accept(&walk)
        case .array(let elements): try elements.accept(&walk)
        case .object(let members):
            for (name, value) in members { try walk.member(name, value) }
        }
    }
}
