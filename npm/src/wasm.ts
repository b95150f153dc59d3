import instantiate, {
  __wbg_reset_state,
  type Handle,
  initSync,
  invoke,
  operationNames,
} from "../wasm/toolspan.js";
import { ToolspanError } from "./error.js";
import { type Binding, platform } from "./platform.js";

export async function startWasm(): Promise<Binding> {
  if (platform.wasmNow) initSync({ module: platform.wasmNow() });
  else if (platform.wasm) await instantiate({ module_or_path: await platform.wasm() });
  else throw new ToolspanError("With toolspan/slim, call `init` with the wasm first", "misuse");
  return { operationNames, invoke, free: (handle) => (handle as Handle).free(), restart: __wbg_reset_state };
}
