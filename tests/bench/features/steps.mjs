// Times every feature once, in the order that a program meets them, in Node or in a page. `steps.py` is its twin.
export async function steps(job) {
  const times = {};
  async function timed(name, work, runs = 1) {
    const taken = [];
    let value;
    while (taken.length < runs) {
      const started = performance.now();
      value = await work();
      taken.push(performance.now() - started);
    }
    times[name] = taken.sort((a, b) => a - b)[runs >> 1];
    return value;
  }
  const sure = (condition) => {
    if (!condition) throw new Error(`A step has failed after ${Object.keys(times).at(-1)}`);
  };

  const { Catalog, load } = await timed("Import", () => import(job.entry));
  const tools = await timed("Load", () => load(job.spec, { baseUrl: job.api }));
  for (const dialect of job.dialects)
    await timed(`Definitions, ${dialect}`, () => tools.definitions(dialect));
  sure((await timed("First call", () => tools.call(job.tool))).ok);
  await timed("Later calls", () => tools.call(job.tool), 50);
  const large = await load(job.spec, { baseUrl: `${job.api}/large` });
  sure((await timed("A large result", () => large.call(job.tool), 5)).ok);
  await timed("Search", () => tools.search(job.query));
  await timed("Check", () => tools.check());
  const saved = job.catalog.startsWith("http") ? await (await fetch(job.catalog)).bytes() : job.catalog;
  const catalog = await timed("Open a catalog", () => Catalog.open(saved));
  sure((await timed("Review", () => catalog.review("api", job.spec))).changed.length === 0);
  return times;
}
