// swift-tools-version: 6.0

import PackageDescription

let package = Package(
    name: "Reply",
    platforms: [.macOS(.v13)],
    dependencies: [.package(name: "NovuAgents", path: "../../../bindings/swift")],
    targets: [.executableTarget(name: "SendReply", dependencies: ["NovuAgents"])]
)
