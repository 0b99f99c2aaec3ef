// Talking to the server, through dropped connections and its limit on requests.

import { fill } from "./dom.js";
import { hasWords, t } from "./language.js";
import { recall, remember } from "./memory.js";

export class Refused extends Error {
  constructor({ reason, message }) {
    super(message);
    this.reason = reason;
  }

  worded() {
    return hasWords(this.reason) ? t(this.reason) : this.message;
  }
}

const banner = document.getElementById("connection");
const PATIENCE = 15_000;

// Tries until the server answers: every request can safely be repeated. `keeps` says that an answer is waiting.
export async function call(method, path, body, { keeps = false, patience = PATIENCE } = {}) {
  for (let pause = 500; ; pause = Math.min(pause * 2, 4000)) {
    const reply = await attempt(method, path, body, patience);
    if (reply && !reply.wait) {
      banner.hidden = true;
      if (reply.ok) return reply.content;
      throw new Refused(reply.content);
    }
    const [plain, kept] = reply ? ["tooFast", "tooFastKept"] : ["offline", "offlineKept"];
    fill(banner, t(keeps ? kept : plain)).hidden = false;
    await new Promise((resolve) => setTimeout(resolve, reply?.wait ?? pause));
  }
}

// From a page that is being closed. Nobody waits for the reply.
export const lastCall = (method, path, body) => ask(method, path, body, { keepalive: true }).catch(() => {});

// In seconds, by the server's clock, since those of a person's devices need not agree.
export function serverTime() {
  const { server, own } = recall("clock") ?? { server: 0, own: 0 };
  return server + Math.max(Date.now() - own, 0) / 1000;
}

function ask(method, path, body, options) {
  const headers = { "Content-Type": "application/json" };
  return fetch(location.pathname + path, { method, headers, body: body && JSON.stringify(body), ...options });
}

async function attempt(method, path, body, patience) {
  try {
    const response = await ask(method, path, body, { signal: AbortSignal.timeout(patience) });
    const server = Number(response.headers.get("Server-Time"));
    if (server) remember("clock", { server, own: Date.now() });
    if (response.status === 429) return { wait: 1000 * (Number(response.headers.get("Retry-After")) || 1) };
    const content = await response.json();
    return response.ok || (response.status < 500 && content.reason) ? { ok: response.ok, content } : null;
  } catch {
    return null;
  }
}
