// Where the work is kept, and the choice of theme.
import { Monitor, Moon, Sun } from "lucide-preact";
import { Button } from "../ui/Button";
import { overview } from "./engine";
import { remembered } from "./memory";
import { isServed } from "./transport";

const THEMES = { system: [Monitor, "light"], light: [Sun, "dark"], dark: [Moon, "system"] } as const;

const theme = remembered<keyof typeof THEMES>("theme", "system");
theme.subscribe((name) => {
  document.documentElement.dataset.theme = name;
});

function whereabouts(file: string | null): [title: string, text: string] {
  if (file) return [file.split(/[/\\]/).at(-1) ?? file, "Changes go to this file"];
  return isServed ? ["No file", "Export it before you stop"] : ["In this browser", "Nothing is uploaded"];
}

export function Status() {
  const { file } = overview.value;
  const [title, text] = whereabouts(file);
  const [icon, next] = THEMES[theme.value];
  function cycle() {
    theme.value = next;
  }
  return (
    <div class="status">
      <div title={file ?? undefined}>
        <strong data-kept={!!file || !isServed}>{title}</strong>
        <small>{text}</small>
      </div>
      <Button icon={icon} label={`Theme: ${theme.value}`} onClick={cycle} />
    </div>
  );
}
