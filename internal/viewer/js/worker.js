// The Web Worker in which a component decodes one replay. Its first message
// opens the replay, and each later one asks for a range of turns.

import { loadComponent } from "./component.js";
import { messageOf } from "./dom.js";

self.addEventListener(
  "message",
  ({ data: { component, game, envelope } }) => {
    const loading = loadComponent(new Uint8Array(component));
    loading.catch(() => {}); // Each request reports it.
    self.addEventListener("message", async ({ data: { from, to }, ports: [reply] }) => {
      try {
        const invoke = await loading;
        reply.postMessage({ value: invoke(`tb.${game}.replay-decode`, `{"from":${from},"to":${to},"payload":${envelope}}`) });
      } catch (error) {
        reply.postMessage({ error: messageOf(error) });
      }
    });
  },
  { once: true },
);
