// The engine of the static page.
import { init } from "toolspan/slim";
import { apiOf } from "./engine/api";
import { BrowserStore } from "./engine/browser-store";
import { type Answer, answer, problemOf, type Question } from "./engine/protocol";
import { queue } from "./engine/queue";
import { Session } from "./engine/session";

const started = (async () => {
  await init(new URL(/* @vite-ignore */ "../toolspan.wasm", import.meta.url));
  const session = await Session.start();
  return { api: apiOf(session), store: new BrowserStore(session) };
})();
const inTurn = queue();

async function respond(question: Question): Promise<Answer> {
  const { api, store } = await started;
  await inTurn(() => store.restore());
  const answered = await answer(api, question);
  await inTurn(() => store.save()).catch((error) => {
    throw new Error(`That was done, but this browser did not store it, so a reload would lose it. ${error}`);
  });
  return answered;
}

addEventListener("message", async ({ data, ports: [reply] }: MessageEvent<Question>) => {
  reply?.postMessage(await respond(data).catch((error) => ({ problem: problemOf(error) })));
});
