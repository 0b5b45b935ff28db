// swift-tools-version: 6.0

import Foundation
import PackageDescription

func has(_ path: String) -> Bool {
    FileManager.default.fileExists(atPath: "\(Context.packageDirectory)/\(path)")
}

let library = Target.target(
    name: "NovuAgents",
    dependencies: ["NovuAgentsFFI"],
    linkerSettings: [.linkedFramework("Security", .when(platforms: [.macOS, .iOS]))]
)
var targets = [.systemLibrary(name: "NovuAgentsFFI"), library]

// `cargo xtask package` adds the native library in one of two forms, and leaves the tests out.
if has("NovuAgentsNative.xcframework") {
    targets.append(.binaryTarget(name: "NovuAgentsNative", path: "NovuAgentsNative.xcframework"))
    library.dependencies.append("NovuAgentsNative")
} else if has("lib") {
    let folder = "\(Context.packageDirectory)/lib"
    library.linkerSettings?.append(.unsafeFlags(["-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder]))
}
if has("Tests") {
    targets.append(.testTarget(name: "NovuAgentsTests", dependencies: ["NovuAgents"]))
}

let package = Package(
    name: "NovuAgents",
    platforms: [.macOS(.v13), .iOS(.v16)],
    products: [.library(name: "NovuAgents", targets: ["NovuAgents"])],
    targets: targets
)
