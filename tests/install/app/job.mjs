// What every runtime is asked to do. Each gives its own import of the package.

const ORDER = { book_id: "2", copies: 1 };
const auth = { token: "demo-token" };
const context = { user: "customer-7" };

const leftOut = ({ message }) => (message.includes("`toolspan/core`") ? "left out" : message);

async function pinnedOrder(Catalog, exported, baseUrl) {
  const desk = (await Catalog.open(exported, { resolver: () => auth.token })).toolset(undefined, { baseUrl });
  return (await desk.call("create_order", { book_id: 1 }, { context, approved: true })).data;
}

export async function anywhere({ Catalog, load, ToolspanError }, exported, { spec, baseUrl }) {
  const tools = await load(spec, { auth, fromContext: { customer: "user" } });
  return {
    names: tools.definitions("anthropic").map(({ name }) => name),
    books: (await tools.call("list_books", { genre: "history" })).data,
    unapproved: (await tools.call("create_order", ORDER, { context })).outcome,
    order: (await tools.call("create_order", ORDER, { context, approved: true })).data,
    catalog: await (Catalog ? pinnedOrder(Catalog, exported, baseUrl) : load(exported)).catch(leftOut),
    mistake: await load(spec, { tagz: [] }).catch((error) => error instanceof ToolspanError && error.kind),
  };
}

/** Also what needs files, undici and the keychain's package. */
export async function onServer(toolspan, exported, { spec, specFile, tlsUrl, caFile }) {
  const overTls = async (verifySsl) => {
    const tools = await toolspan.load(specFile, { auth, baseUrl: tlsUrl, verifySsl, retries: 0 });
    const { outcome } = await tools.call("list_books");
    await tools.close();
    return outcome;
  };
  const fromKeychain = await (await toolspan.Catalog?.open(exported))?.toolset().call("list_books");
  return {
    ...(await anywhere(toolspan, exported, { spec })),
    tls: { unknown: await overTls(true), trusted: await overTls(caFile), unchecked: await overTls(false) },
    fromKeychain: fromKeychain ? fromKeychain.ok || fromKeychain.text : "left out",
  };
}
