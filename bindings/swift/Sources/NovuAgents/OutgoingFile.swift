import Foundation

extension OutgoingFile {
    /// A file that travels inside the request. Its media type follows from `filename`.
    ///
    /// - Throws: ``NovuError`` when `bytes` is empty or over 5 MiB.
    public static func fromBytes(_ bytes: Data, filename: String) throws -> Self {
        // One byte past the limit is enough to refuse a file, however long it is.
        let bytes = bytes.prefix(Int(inlineFileLimit()) + 1)
        return try callNative { try nativeFileFromBytes(filename: filename, bytes: bytes) }
    }

    /// Reads a file now, and names the attachment after it.
    ///
    /// - Throws: ``NovuError`` when it cannot be read, is empty or is over 5 MiB.
    public static func fromPath(_ path: String) throws -> Self {
        try callNative { try nativeFileFromPath(path: path) }
    }

    /// A file that Novu downloads from a public URL.
    public static func fromURL(_ url: String, filename: String) -> Self {
        Self(filename: filename, url: url)
    }
}
