import { type Activity, type Agents, Bridge, Client, InlineSkill, type McpConnection } from "novu-agents";

const client = new Client({ bearerToken: "token" });
const agents: Agents = client.agents;

export async function manage(signal: AbortSignal): Promise<[Activity[], McpConnection | undefined]> {
  const { providerId, id: integrationId } = await agents.connector("anthropic", { apiKey: "key", signal });
  const managedRuntime = { providerId, integrationId, tools: [] };
  const { identifier } = await agents.create({ name: "A", identifier: "a", managedRuntime });
  // What is read can be sent back.
  const { tools, skills } = await agents.runtimeConfig(identifier);
  await agents.updateRuntimeConfig(identifier, { tools, skills });
  await client.skills.upload(integrationId, InlineSkill.fromPath("SKILL.md"));
  client.chatCredentials(identifier, "sam", { context: { tenant: "acme" } }).agentHash.trim();

  const timeline: Activity[] = [];
  for await (const conversation of client.conversations.list({ status: "active" }, { pageSize: 5, signal })) {
    for await (const activity of client.conversations.activities(conversation.identifier))
      timeline.push(activity);
  }
  return [timeline, await agents.mcpConnection(identifier, "exa", "sam")];
}

// @ts-expect-error: an agent needs an identifier
agents.create({ name: "A" });
// @ts-expect-error: the option is `pageSize`
agents.list({ limit: 5 });
// @ts-expect-error: a repository's source names its skills
client.skills.upload("id", { type: "github-repo", repo: "owner/repo" });
// @ts-expect-error: a bridge calls no dashboard route
new Bridge({ agents: [], bearerToken: "token" });

new Client({ bearerToken: async () => "token", environmentId: "id" }).conversations.update("c", {
  title: "A",
});
// @ts-expect-error: the function gives a string
new Client({ bearerToken: () => 7 });
