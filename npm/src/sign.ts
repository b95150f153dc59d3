// Signs with the runtime's WebCrypto.
import { failed, type Reply } from "./replies.js";
import { describe } from "./warn.js";

/** The core's type of this name. */
interface SignStep {
  algorithm: string;
  key: string;
  message: string;
}

/** What WebCrypto needs to know of a JWT's algorithm, both to import a key and to sign. */
function parametersOf(algorithm: string): Algorithm & Record<string, unknown> {
  const bits = Number(algorithm.slice(2));
  const hash = `SHA-${bits}`;
  switch (algorithm.slice(0, 2)) {
    case "RS":
      return { name: "RSASSA-PKCS1-v1_5", hash };
    case "PS":
      return { name: "RSA-PSS", hash, saltLength: bits / 8 };
    case "ES":
      return { name: "ECDSA", hash, namedCurve: bits === 512 ? "P-521" : `P-${bits}` };
    default:
      return { name: "Ed25519" };
  }
}

/** @internal */
export async function sign({ algorithm, key, message }: SignStep): Promise<Reply> {
  const { subtle } = crypto;
  if (!subtle) return failed("a browser signs only on a page from https or localhost");
  const parameters = parametersOf(algorithm);
  const pkcs8 = Uint8Array.from(atob(key), (letter) => letter.charCodeAt(0));
  try {
    const imported = await subtle.importKey("pkcs8", pkcs8, parameters, false, ["sign"]);
    const signature = await subtle.sign(parameters, imported, new TextEncoder().encode(message));
    return { json: '"signature"', content: new Uint8Array(signature) };
  } catch (error) {
    return failed(`it was rejected (${describe(error)})`);
  }
}
