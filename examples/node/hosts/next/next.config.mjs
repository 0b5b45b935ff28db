export default {
  // A native addon cannot be bundled.
  serverExternalPackages: ["novu-agents"],
  // This example's build does not go online to look for upgrades.
  experimental: { agentUpgrade: false },
};
