// swift-tools-version: 6.0

// `cargo xtask bench` copies this beside the unpacked Swift package.

import PackageDescription

let package = Package(
    name: "Bench",
    platforms: [.macOS(.v13)],
    dependencies: [.package(path: "../NovuAgents")],
    targets: [.executableTarget(name: "client", dependencies: ["NovuAgents"])]
)
