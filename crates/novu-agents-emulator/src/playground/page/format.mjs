// Names, times and sizes as people read them.

import { h } from "./dom.mjs";

export const CHANNELS = new Map([
  ["slack", "Slack"],
  ["teams", "Teams"],
  ["whatsapp", "WhatsApp"],
  ["telegram", "Telegram"],
  ["email", "Email"],
  ["web_chat", "Web chat"],
  ["sendblue", "iMessage"],
]);

const MINUTES = new Intl.DateTimeFormat(undefined, { timeStyle: "short", hourCycle: "h23" });
const SECONDS = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

/** @param {string} platform */
export function channelName(platform) {
  return CHANNELS.get(platform) ?? platform;
}

/** @param {string} iso */
export function clock(iso, { seconds = false } = {}) {
  return h("time", { dateTime: iso, title: iso }, (seconds ? SECONDS : MINUTES).format(new Date(iso)));
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1000).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  if (milliseconds === 0) return "<1 ms";
  return milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}
