// Carries questions to the engine, which runs in a worker or in the local server.
import { type Answer, packed, type Question } from "../engine/protocol";

export const isServed = !!document.querySelector("meta[name=toolspan-engine][content=server]");

async function viaServer(question: Question): Promise<Answer> {
  const response = await fetch("api", { method: "POST", body: packed(question) }).catch(() => {
    throw new Error("`toolspan-studio` has stopped. Start it again, and open the address that it prints");
  });
  return response.ok ? response.json() : { problem: { message: await response.text() } };
}

function viaWorker(): (question: Question) => Promise<Answer> {
  const worker = new Worker(new URL("../worker.ts", import.meta.url), { type: "module" });
  const waiting = new Set<(answer: Answer) => void>();
  let failure: Answer | undefined;
  worker.onerror = () => {
    failure = { problem: { message: "The Studio's worker has stopped. Reload the page" } };
    for (const resolve of waiting) resolve(failure);
  };
  return (question) =>
    new Promise((resolve) => {
      if (failure) return resolve(failure);
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => {
        port1.close();
        waiting.delete(resolve);
        resolve(data);
      };
      waiting.add(resolve);
      worker.postMessage(question, [port2]);
    });
}

export const send = isServed ? viaServer : viaWorker();
