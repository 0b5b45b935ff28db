// swift-tools-version: 6.0

import PackageDescription

let package = Package(
    name: "App",
    platforms: [.macOS(.v13)],
    dependencies: [.package(path: "../NovuAgents")],
    targets: [.executableTarget(name: "App", dependencies: ["NovuAgents"])]
)
