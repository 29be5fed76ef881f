// Perfetto takes a trace by postMessage, once it has answered a PING with a PONG. The trace stays in the browser.
const PERFETTO = "https://ui.perfetto.dev";
const PING_INTERVAL_MS = 250;
const READY_LIMIT_MS = 20_000;

async function openTrace(path: string, title: string): Promise<void> {
  // A window may be opened only straight after the click.
  const viewer = window.open(PERFETTO);
  if (!viewer) throw new Error("The browser blocked the new window. Allow pop-ups, or download the trace.");
  const [response] = await Promise.all([fetch(path), untilReady(viewer)]);
  if (!response.ok) throw new Error("This trace is no longer kept. Profile again.");
  viewer.postMessage({ perfetto: { buffer: await response.arrayBuffer(), title, fileName: "trace.json" } }, PERFETTO);
}

async function untilReady(viewer: Window): Promise<void> {
  const pinger = setInterval(() => viewer.postMessage("PING", PERFETTO), PING_INTERVAL_MS);
  const signal = AbortSignal.timeout(READY_LIMIT_MS);
  try {
    await new Promise<void>((resolve, reject) => {
      addEventListener("message", ({ origin, data }) => origin === PERFETTO && data === "PONG" && resolve(), {
        signal,
      });
      signal.addEventListener("abort", () => reject(new Error("Perfetto did not answer. Download the trace instead.")));
    });
  } finally {
    clearInterval(pinger);
  }
}

function showStatus(text: string): void {
  document.getElementById("trace-status")?.replaceChildren(text);
}

document.addEventListener("click", ({ target }) => {
  const { trace, title = "" } = target instanceof HTMLElement ? target.dataset : ({} as DOMStringMap);
  if (!trace) return;
  showStatus("Opening Perfetto…");
  openTrace(trace, title).then(
    () => showStatus(`The trace of ${title} is open in Perfetto.`),
    (error: Error) => showStatus(error.message),
  );
});
