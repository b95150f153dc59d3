// Enables the buttons that allow a request, and keeps the page up to date.

/** The tab opens unasked, so a key or a click that was meant for something else may land on it. */
const CALM_MILLISECONDS = 800;

function guardAgainstStrayInput(form) {
  const buttons = form.querySelectorAll("button:disabled");
  let timer;
  const setEnabled = (isEnabled) => {
    for (const button of buttons) button.disabled = !isEnabled;
  };
  const waitForCalm = () => {
    clearTimeout(timer);
    setEnabled(false);
    if (document.hasFocus()) timer = setTimeout(setEnabled, CALM_MILLISECONDS, true);
  };
  for (const type of ["focus", "blur", "pageshow"]) addEventListener(type, waitForCalm);
  for (const type of ["keydown", "pointerdown"]) {
    addEventListener(type, () => {
      if (buttons[0].disabled) waitForCalm();
    });
  }
  form.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.matches("button")) event.preventDefault();
  });
  waitForCalm();
}

async function followNews(form) {
  const leaving = new AbortController();
  form.addEventListener("submit", () => leaving.abort());
  let waiting = Number(form.dataset.waiting);
  try {
    while (waiting > 0) {
      document.querySelector("#others").textContent = waiting > 1 ? `${waiting - 1} more waiting` : "";
      const response = await fetch(`${form.action}/news?waiting=${waiting}`, { signal: leaving.signal });
      if (!response.ok) return reportStop(form);
      waiting = Number(await response.text());
    }
    location.replace(form.action);
  } catch {
    if (!leaving.signal.aborted) reportStop(form);
  }
}

function reportStop(form) {
  const report = document.createElement("p");
  report.className = "report";
  report.role = "status";
  report.textContent = "The server has stopped, so this request can no longer be answered here.";
  form.replaceWith(report);
}

const form = document.querySelector("form");
if (form) {
  guardAgainstStrayInput(form);
  followNews(form);
}
