export default {
  serverExternalPackages: ["novu-agents"],
  output: "standalone",
};
