// The Swift contender.

import Foundation
import NovuAgents

let numbers = CommandLine.arguments.compactMap { Int($0) }
let (count, inFlight) = (numbers[0], numbers[1])
let text = ProcessInfo.processInfo.environment["NOVU_BENCH_REQUEST"] ?? ""
let request = try JSONDecoder().decode(JSONValue.self, from: Data(text.utf8))
let client = try Client()

for line in ["ready", "done"] {
    try await withThrowingTaskGroup(of: Void.self) { group in
        for _ in 0..<inFlight {
            group.addTask {
                for _ in 0..<count / inFlight {
                    _ = try await client.sendReply(agentId: "helpdesk", json: request)
                }
            }
        }
        try await group.waitForAll()
    }
    FileHandle.standardOutput.write(Data("\(line)\n".utf8))
    _ = readLine()
}
