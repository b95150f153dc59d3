import { render } from "preact";
import { problemOf } from "../engine/protocol";
import "../styles/page.css";
import { Failure } from "../ui/Notice";
import { App } from "./App";
import { refresh } from "./engine";
import { attempt } from "./toast";

async function start() {
  await refresh().finally(() => document.body.replaceChildren());
  render(<App />, document.body);
  // Another program or tab may have changed the catalog meanwhile.
  addEventListener("focus", () => attempt(refresh()));
  // A file that is dropped beside its place must not replace the page.
  for (const type of ["dragover", "drop"] as const) {
    addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
  }
}

start().catch((error) =>
  render(
    <main class="page">
      <h1>The Studio could not start</h1>
      <Failure problem={problemOf(error)} />
    </main>,
    document.body,
  ),
);
