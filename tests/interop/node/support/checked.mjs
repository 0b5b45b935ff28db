import { EventSchema, RunAgentInputSchema } from "@ag-ui/core/schemas";

/** The same handler, which fails if its input or any of its events breaks AG-UI's published schemas. */
export function checked(onRun) {
  return async function* (ctx) {
    const runInput = ctx.runInput.bind(ctx);
    ctx.runInput = async (options) => {
      const input = await runInput(options);
      RunAgentInputSchema.parse(input);
      return input;
    };
    for await (const event of onRun(ctx)) {
      if (typeof event !== "string") EventSchema.parse(JSON.parse(JSON.stringify(event)));
      yield event;
    }
  };
}
