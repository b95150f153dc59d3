import { Button } from "../../ui/Button";
import { go } from "../state";

export function OpenButton() {
  return (
    <Button kind="primary" onClick={() => go("open")}>
      Open a spec
    </Button>
  );
}
