// Answers and decisions on their way to the server. Each is kept in the browser until the server has replied, with
// the time at which it was chosen, so that one that arrives late does not replace a later one.

import { lasts, recall, remember } from "./memory.js";
import { Refused, call, lastCall, serverTime } from "./server.js";

const unsent = () => recall("outbox") ?? {};
let sending = Promise.resolve();

// A choice takes the place of an unsent one about the same `subject`. Gives the reply, or null if it went out already.
export function send(subject, method, path, choice) {
  const time = Math.max(serverTime(), ...Object.values(unsent()).map(({ body }) => body.chosen_at + 0.001));
  remember("outbox", { ...unsent(), [subject]: { method, path, body: { chosen_at: time, ...choice } } });
  return inTurn(subject);
}

export const allSent = () => sending;

// Sends what an earlier visit left, and gives the words for what the server refused.
export async function sendLeftovers() {
  const replies = await Promise.allSettled(Object.keys(unsent()).map(inTurn));
  return replies.map(({ reason }) => reason).find((error) => error instanceof Refused)?.worded() ?? "";
}

function inTurn(subject) {
  const reply = sending.then(() => deliver(subject));
  sending = reply.catch(() => {});
  return reply;
}

async function deliver(subject) {
  const kept = unsent()[subject];
  if (!kept) return null;
  try {
    return await call(kept.method, kept.path, kept.body, { keeps: true });
  } finally {
    const { [subject]: latest, ...others } = unsent();
    if (latest?.body.chosen_at === kept.body.chosen_at) remember("outbox", others);
  }
}

addEventListener("beforeunload", (event) => Object.keys(unsent()).length && !lasts("outbox") && event.preventDefault());
addEventListener("pagehide", () => Object.values(unsent()).forEach(({ method, path, body }) => lastCall(method, path, body)));
