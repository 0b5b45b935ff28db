import { agent } from "../../../../bindings/node/dist/index.mjs";
import { TestKit } from "../../../../bindings/node/dist/testing.mjs";
import { checked } from "./checked.mjs";

/** A conversation with an agent that has only this `onRun`. It is a direct one, so messages name no speaker. */
export async function kitFor(t, onRun, options) {
  const kit = await TestKit.start([agent("support", { onRun: checked(onRun) })], {
    platform: "web_chat",
    ...options,
  });
  t.after(() => kit.close());
  return kit;
}

/** The text of each message that is not a card. */
export const texts = (messages) => messages.filter(({ card }) => !card).map(({ markdown }) => markdown);

export const call = (name, order, id = `${name}_${order}`) => ({ id, name, input: { order } });
