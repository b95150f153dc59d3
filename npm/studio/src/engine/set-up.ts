// Code and settings that give a program the tools that the page shows.
import type { Filters, LoadOptions as Options } from "toolspan";
import { withoutBlanks } from "./blanks";
import { mapKeys, python, shellWord, snake } from "./code-text";
import type { Session } from "./session";
import { agentOf, endpointOf, reading, type Scope } from "./subject";

export interface Snippet {
  text: string;
  note?: string;
}

export type SetUp = Record<"python" | "javascript" | "mcp" | "environment", Snippet>;

const VARIABLES = {
  baseUrl: "BASE_URL",
  prefix: "INTEGRATION_CODE",
  names: "NAME_TRANSFORMER",
  operations: "OPERATIONS_IDS",
  tags: "TAGS",
  excludeTags: "EXCLUDE_TAGS",
  paths: "PATHS",
  excludePaths: "EXCLUDE_PATHS",
  methods: "METHODS",
} as const;

export function setUpOf(session: Session, scope: Scope, filters: Filters): SetUp {
  const tools = reading(session.subject(scope).shaped.select(filters), (view) => [...view]);
  const context = contextKeys(session, scope);
  if (scope !== "spec") return ofCatalog(session, agentOf(scope), filters, context);

  const { source, label: address = "openapi.yaml" } = session.spec.loader;
  const kept = new Set(tools.map(endpointOf));
  const own = Object.entries(session.spec.options.tools ?? {}).filter(([key]) => kept.has(key));
  const options: Options = withoutBlanks({
    ...filters,
    ...session.spec.options,
    tools: Object.fromEntries(own),
  });
  const note = "address" in source ? undefined : `It reads the spec from ${address}.`;
  return {
    python: { text: inPython(`toolspan.load(${pythonArguments([address], options)})`, context), note },
    javascript: {
      text: inJavaScript("load", `await load(${jsArguments([address], options)})`, context),
      note,
    },
    mcp: forMcp(address, options, context),
    environment: inEnvironment(
      address,
      options,
      tools.map((tool) => tool.id),
    ),
  };
}

function ofCatalog(session: Session, agent: string | undefined, filters: Filters, context: string[]): SetUp {
  const path = session.surroundings.file?.path ?? "toolspan.json";
  const note = session.surroundings.file
    ? undefined
    : "Download the catalog first, and put it beside your program.";
  const given = agent === undefined ? [] : [agent];
  const prompt = agent !== undefined && `catalog.instructions(${JSON.stringify(agent)})`;
  const references = JSON.stringify([session.catalog.credentials(), session.catalog.providers()]);
  const variables = new Set(Array.from(references.matchAll(/"env:(\w+)"/g), ([, name]) => name));
  return {
    python: {
      note,
      text: inPython(`catalog.toolset(${pythonArguments(given, filters)})`, context, [
        `catalog = toolspan.Catalog(${python(path)})`,
        prompt && `system_prompt = ${prompt}`,
      ]),
    },
    javascript: {
      note,
      text: inJavaScript("Catalog", `catalog.toolset(${jsArguments([agent], filters)})`, context, [
        `const catalog = await Catalog.open(${JSON.stringify(path)});`,
        prompt && `const systemPrompt = ${prompt};`,
      ]),
    },
    mcp: forMcp(path, withoutBlanks({ agent, ...filters }), context),
    environment: {
      text: lines(
        `export TOOLSPAN_CATALOG=${shellWord(path)}`,
        ...Array.from(variables, (name) => `export ${name}=`),
      ),
      note: "The catalog that commands edit, and the variables that its secrets are read from.",
    },
  };
}

function contextKeys(session: Session, scope: Scope): string[] {
  const bindings =
    scope === "spec"
      ? Object.values(session.spec.options.tools ?? {})
      : (session.catalog.agents().find(({ name }) => name === agentOf(scope))?.tools ?? []).map(
          (t) => t.binding,
        );
  return [...new Set(bindings.flatMap((binding) => Object.values(binding.fromContext ?? {})))];
}

type Line = string | false;
const lines = (...all: Line[]) => `${all.filter((line) => line !== false).join("\n")}\n`;
const blankContext = (keys: string[]) => Object.fromEntries(keys.map((key) => [key, "..."]));

const inPython = (tools: string, context: string[], before: Line[] = []) =>
  lines(
    "import toolspan\n",
    ...before,
    `tools = ${tools}\n`,
    'definitions = tools.definitions("anthropic")  # Send these to the model, then:',
    `# turn = tools.respond(response${context.length > 0 ? `, context=${python(blankContext(context))}` : ""})`,
  );

const inJavaScript = (imported: string, tools: string, context: string[], before: Line[] = []) =>
  lines(
    `import { ${imported} } from "toolspan";\n`,
    ...before,
    `const tools = ${tools};\n`,
    'const definitions = tools.definitions("anthropic"); // Send these to the model, then:',
    `// const turn = await tools.respond(response${context.length > 0 ? `, { context: ${JSON.stringify(blankContext(context))} }` : ""});`,
  );

/** Only toolspan's own keys change their spelling. */
function inSnakeCase({ tools, ...options }: Options): Record<string, unknown> {
  const own = Object.entries(tools ?? {}).map(([key, settings]) => [key, mapKeys(settings, snake)]);
  return withoutBlanks({ ...mapKeys(options, snake), tools: Object.fromEntries(own) });
}

function pythonArguments(given: string[], options: Options): string {
  const keywords = Object.entries(inSnakeCase(options)).map(([name, value]) => `${name}=${python(value)}`);
  const all = [...given.map(python), ...keywords];
  return all.join(", ").length < 70 ? all.join(", ") : `\n${all.map((one) => `    ${one},\n`).join("")}`;
}

function jsArguments([first]: [string | undefined], options: Options): string {
  if (Object.keys(options).length === 0) return JSON.stringify(first) ?? "";
  return `${JSON.stringify(first)}, ${JSON.stringify(options, null, 2)}`;
}

function forMcp(source: string, options: Options, context: string[]): Snippet {
  const flags = Object.entries(inSnakeCase(options)).flatMap(([name, value]) => [
    `--${name.replaceAll("_", "-")}`,
    name === "tools" ? JSON.stringify(value) : String(value),
  ]);
  const args = ["serve", source, ...flags, ...context.flatMap((key) => ["--context", `${key}=...`])];
  return {
    text: lines(JSON.stringify({ mcpServers: { toolspan: { command: "toolspan", args } } }, null, 2)),
    note: "For Claude Desktop, Cursor and Gemini CLI. It needs toolspan[mcp], and a file's full path.",
  };
}

function inEnvironment(address: string, options: Options, ids: string[]): Snippet {
  // Leaving a pin out would hand its argument to the model.
  if (options.tools) {
    return {
      text: "",
      note: "Variables cannot hold pins or edits to single tools. Use a catalog, or one of the other tabs.",
    };
  }
  const lacksVariable = options.excludeOperations || options.excludeMethods;
  const all = lacksVariable ? { ...options, operations: ids } : options;
  const set = Object.entries(VARIABLES).flatMap(([option, name]) => {
    const value = all[option as keyof typeof VARIABLES];
    return value ? [`export OPENAPI_${name}=${shellWord(String(value))}`] : [];
  });
  return {
    text: lines(`export OPENAPI_URL=${shellWord(address)}`, ...set),
    note: "Read by from_env(), fromEnv() and every command. Add a credential as OPENAPI_BEARER_TOKEN or OPENAPI_API_KEY_VALUE.",
  };
}
