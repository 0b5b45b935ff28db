import assert from "node:assert/strict";
import test from "node:test";
import axe from "axe-core";
import { openWithAgent } from "./support.mjs";

test("axe finds nothing serious in either theme, wide or narrow", async (t) => {
  const { page, agents, button, say, shows, tab } = await openWithAgent(t);
  for (const text of ["card", "tool lamps", "ask", "raise 88", "Order 7"]) await say(text);
  await button("Refund it").click();
  await button("Approve").click();
  await agents("Refunded.").waitFor();
  await page.locator(".entry summary").last().click();
  await shows(".entry pre", "{");
  await page.evaluate(axe.source);

  const found = [];
  const check = async (place) => {
    const { violations } = await page.evaluate(() => globalThis.axe.run());
    for (const { id, impact, nodes } of violations) {
      if (["serious", "critical"].includes(impact)) found.push(`${place}: ${id} at ${nodes[0].target}`);
    }
  };
  for (const theme of ["Light", "Dark"]) {
    await page.getByLabel("Theme").selectOption(theme);
    await page.setViewportSize({ width: 1280, height: 900 });
    for (const name of ["Traffic", "Tools", "Details", "Faults"]) {
      await tab(name);
      await check(`${theme}, ${name}`);
    }
    await page.setViewportSize({ width: 390, height: 800 });
    await check(`${theme}, narrow`);
  }
  assert.deepEqual(found, []);
});
