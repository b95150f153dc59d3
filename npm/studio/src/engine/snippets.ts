// The library's options, as each language, an MCP client and the environment spell them.
import type { LoadOptions as Options } from "toolspan";
import { withoutBlanks } from "./blanks";
import { mapKeys, python, shellWord, snake } from "./code-text";

export interface Snippet {
  text: string;
  note?: string;
}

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

type Line = string | false;
export const lines = (...all: Line[]) => `${all.filter((line) => line !== false).join("\n")}\n`;
const blankContext = (keys: string[]) => Object.fromEntries(keys.map((key) => [key, "..."]));

export const inPython = (tools: string, context: string[], before: Line[] = []) =>
  lines(
    "import toolspan\n",
    ...before,
    `tools = ${tools}\n`,
    'definitions = tools.definitions("anthropic")  # Send these to the model, then:',
    `# turn = tools.respond(response${context.length > 0 ? `, context=${python(blankContext(context))}` : ""})`,
  );

export const inJavaScript = (imported: string, tools: string, context: string[], before: Line[] = []) =>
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

export function pythonArguments(given: string[], options: Options): string {
  const keywords = Object.entries(inSnakeCase(options)).map(([name, value]) => `${name}=${python(value)}`);
  const all = [...given.map(python), ...keywords];
  return all.join(", ").length < 70 ? all.join(", ") : `\n${all.map((one) => `    ${one},\n`).join("")}`;
}

export function jsArguments([first]: [string | undefined], options: Options): string {
  if (Object.keys(options).length === 0) return JSON.stringify(first) ?? "";
  return `${JSON.stringify(first)}, ${JSON.stringify(options, null, 2)}`;
}

export function forMcp(source: string, options: Options, context: string[]): Snippet {
  const flags = Object.entries(inSnakeCase(options)).flatMap(([name, value]) => [
    `--${name.replaceAll("_", "-")}`,
    name === "tools" ? JSON.stringify(value) : String(value),
  ]);
  const args = ["serve", source, ...flags, ...context.flatMap((key) => ["--context", `${key}=...`])];
  return {
    text: lines(JSON.stringify({ mcpServers: { toolspan: { command: "toolspan", args } } }, null, 2)),
    note: "For Claude Desktop, Cursor and Gemini CLI. It needs a file's full path.",
  };
}

export function inEnvironment(address: string, options: Options, ids: string[]): Snippet {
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
