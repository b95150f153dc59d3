// Adds a provider to a catalog in Node, and imports its spec again. It prints the review's notes.
import { Catalog } from "../../npm/dist/node.js";

const [file, spec, settings] = process.argv.slice(2);
await (await Catalog.open(file)).addProvider("api", spec, JSON.parse(settings));

const catalog = await Catalog.open(file);
const review = await catalog.review("api");
await catalog.apply(review, { acceptAll: true });
console.log(JSON.stringify([review.drift, review.notes]));
