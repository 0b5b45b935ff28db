// swift-tools-version: 6.0

import PackageDescription

let package = Package(
    name: "ChatExample",
    platforms: [.macOS(.v14), .iOS(.v17)],
    dependencies: [.package(name: "NovuAgents", path: "../../../bindings/swift")],
    targets: [
        .target(name: "ChatExample", dependencies: ["NovuAgents"]),
        .testTarget(
            name: "ChatExampleTests",
            dependencies: ["ChatExample"],
            // Swift 6.0's Observation for Linux lacks a symbol that it needs only to report a fatal error.
            linkerSettings: [
                .unsafeFlags(["-Xlinker", "--allow-shlib-undefined"], .when(platforms: [.linux]))
            ]
        ),
    ]
)
