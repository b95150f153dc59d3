// A user who signs in at the issuer and agrees to whatever it asks. It runs no script.

const MOST_STEPS = 20;

export class Browser {
  #user;
  #cookies = new Map();

  constructor(user) {
    this.#user = user;
  }

  /** Follows redirects and sends forms, until a page has none or the next address starts with `stopAt`. */
  async visit(address, stopAt) {
    let next = { url: String(address) };
    for (let step = 0; step < MOST_STEPS; step++) {
      const { url, body } = next;
      if (stopAt && url.startsWith(stopAt)) return { url };
      const response = await this.#send(url, body);
      const text = await response.text();
      const location = response.headers.get("location");
      next = location ? { url: new URL(location, url).href } : response.ok && this.#filledForm(text, url);
      if (!next) return { url, status: response.status, text };
    }
    throw new Error(`The sign-in did not end within ${MOST_STEPS} steps`);
  }

  async #send(url, body) {
    const cookie = [...this.#cookies].map((pair) => pair.join("=")).join("; ");
    const method = body ? "POST" : "GET";
    const response = await fetch(url, { method, body, headers: { cookie }, redirect: "manual" });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = line.match(/^([^=]+)=([^;]*)/);
      if (value) this.#cookies.set(name, value);
      else this.#cookies.delete(name);
    }
    return response;
  }

  #filledForm(page, url) {
    const [form] = page.match(/<form.*?<\/form>/s) ?? [];
    if (!form) return undefined;
    const attribute = (tag, name) => tag.match(new RegExp(`\\s${name}="([^"]*)"`))?.[1];
    const typed = { login: this.#user, password: "any" };
    const body = new URLSearchParams();
    for (const [input] of form.matchAll(/<input[^>]*>/g)) {
      const name = attribute(input, "name");
      if (name) body.set(name, typed[name] ?? attribute(input, "value") ?? "");
    }
    return { url: new URL(attribute(form, "action") ?? "", url).href, body };
  }
}
