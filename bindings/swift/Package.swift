// swift-tools-version: 6.0

import PackageDescription

let package = Package(
    name: "NovuAgents",
    platforms: [.macOS(.v13), .iOS(.v16)],
    products: [.library(name: "NovuAgents", targets: ["NovuAgents"])],
    targets: [
        .systemLibrary(name: "NovuAgentsFFI"),
        .target(name: "NovuAgents", dependencies: ["NovuAgentsFFI"]),
        .testTarget(name: "NovuAgentsTests", dependencies: ["NovuAgents"]),
    ]
)
