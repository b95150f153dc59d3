// Asks the person at an MCP client about a pending call. Whatever comes back from the client is untrusted.
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  createRequestStateCodec,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type RequestStateCodec,
  type ServerContext,
} from "@modelcontextprotocol/server";

const LIFETIME_SECONDS = 600;
/** Nothing to fill in: to accept is to approve. */
const FORM = { type: "object" as const, properties: {} };

/** What the client carries from the question to the answer, under seal. */
interface Ticket {
  id: string;
  subject: string;
  expires: number;
}

/** When each answered ticket expires. One for the process, since a server may last for only one request. */
const spent = new Map<string, number>();
let ownCodec: RequestStateCodec | undefined;

export class Approval {
  readonly #run: ServerContext;
  readonly #question: string;
  readonly #codec: RequestStateCodec;

  constructor(run: ServerContext, question: string, codec?: RequestStateCodec) {
    ownCodec ??= createRequestStateCodec({ key: crypto.getRandomValues(new Uint8Array(32)) });
    this.#run = run;
    this.#question = question;
    this.#codec = codec ?? ownCodec;
  }

  /** A client of the handshake era says nothing in its requests. The SDK refuses for those that cannot be asked. */
  get canBeAsked(): boolean {
    const envelope = this.#run.mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined;
    const capabilities = envelope?.[CLIENT_CAPABILITIES_META_KEY];
    return !capabilities || !!capabilities.elicitation;
  }

  async ask(): Promise<InputRequiredResult> {
    const expires = Date.now() + LIFETIME_SECONDS * 1000;
    const ticket: Ticket = { id: crypto.randomUUID(), subject: await this.#subject(), expires };
    return inputRequired({
      inputRequests: { approval: inputRequired.elicit({ message: this.#question, requestedSchema: FORM }) },
      requestState: await this.#codec.mint(ticket, this.#run),
    });
  }

  /** Undefined unless this caller was asked this very question, lately, and has not answered it before. */
  async answer(): Promise<boolean | undefined> {
    const response = inputResponse(this.#run.mcpReq.inputResponses, "approval");
    if (response.kind !== "elicit") return undefined;
    const [ticket, subject, now] = [await this.#ticket(), await this.#subject(), Date.now()];
    if (ticket?.subject !== subject || ticket.expires < now || spent.has(ticket.id)) return undefined;
    for (const [id, expires] of spent) if (expires < now) spent.delete(id);
    spent.set(ticket.id, ticket.expires);
    return response.action === "accept";
  }

  /** A server with a `requestState.verify` hook has already opened the seal. */
  async #ticket(): Promise<Ticket | undefined> {
    const state = this.#run.mcpReq.requestState();
    const opened = typeof state === "string" ? this.#codec.verify(state, this.#run).catch(() => {}) : state;
    return (await opened) as Ticket | undefined;
  }

  async #subject(): Promise<string> {
    const text = JSON.stringify([this.#question, this.#run.http?.authInfo?.token]);
    const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
    return btoa(String.fromCharCode(...new Uint8Array(digest)));
  }
}
