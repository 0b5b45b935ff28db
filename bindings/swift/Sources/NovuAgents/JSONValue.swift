/// Any JSON value. Write one as a literal, or decode one with `JSONDecoder`.
public enum JSONValue: Hashable, Sendable {
    /// `null`
    case null
    /// `true` or `false`.
    case bool(Bool)
    /// A whole number, kept exactly.
    case integer(Int64)
    /// Any other number. NaN and the infinities are refused when they are sent.
    case number(Double)
    /// Text.
    case string(String)
    /// A list.
    case array([JSONValue])
    /// Named members, which are sent in the order of their names.
    case object([String: JSONValue])

    /// The member of this name, if this is an object that has one.
    public subscript(name: String) -> JSONValue? {
        guard case .object(let members) = self else { return .none }
        return members[name]
    }

    /// The element at this index, if this is an array that has one.
    public subscript(index: Int) -> JSONValue? {
        guard case .array(let elements) = self, elements.indices.contains(index) else { return .none }
        return elements[index]
    }
}

extension JSONValue: ExpressibleByNilLiteral, ExpressibleByBooleanLiteral, ExpressibleByIntegerLiteral,
    ExpressibleByFloatLiteral, ExpressibleByStringInterpolation, ExpressibleByArrayLiteral,
    ExpressibleByDictionaryLiteral
{
    /// Makes `null`.
    public init(nilLiteral: ()) { self = .null }
    /// Makes a `bool`.
    public init(booleanLiteral value: Bool) { self = .bool(value) }
    /// Makes an `integer`.
    public init(integerLiteral value: Int64) { self = .integer(value) }
    /// Makes a `number`.
    public init(floatLiteral value: Double) { self = .number(value) }
    /// Makes a `string`.
    public init(stringLiteral value: String) { self = .string(value) }
    /// Makes an `array`.
    public init(arrayLiteral elements: JSONValue...) { self = .array(elements) }
    /// Makes an `object`. Of two members with one name, the last stays.
    public init(dictionaryLiteral members: (String, JSONValue)...) {
        self = .object(Dictionary(members, uniquingKeysWith: { _, last in last }))
    }
}

extension JSONValue: Codable {
    /// Decodes any JSON. A whole number outside `Int64` becomes a `number`.
    public init(from decoder: any Decoder) throws {
        let container = try decoder.singleValueContainer()
        if container.decodeNil() {
            self = .null
        } else if let value = try? container.decode(String.self) {
            self = .string(value)
        } else if let value = try? container.decode(Bool.self) {
            self = .bool(value)
        } else if let value = try? container.decode(Double.self) {
            let whole = value == value.rounded() ? try? container.decode(Int64.self) : nil
            self = whole.map(Self.integer) ?? .number(value)
        } else if (try? decoder.unkeyedContainer()) != nil {
            self = .array(try container.decode([JSONValue].self))
        } else {
            self = .object(try container.decode([String: JSONValue].self))
        }
    }

    /// Encodes the value as itself.
    public func encode(to encoder: any Encoder) throws {
        var container = encoder.singleValueContainer()
        switch self {
        case .null: try container.encodeNil()
        case .bool(let value): try container.encode(value)
        case .integer(let value): try container.encode(value)
        case .number(let value): try container.encode(value)
        case .string(let value): try container.encode(value)
        case .array(let value): try container.encode(value)
        case .object(let value): try container.encode(value)
        }
    }
}
