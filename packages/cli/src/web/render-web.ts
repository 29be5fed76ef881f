import { readFile, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import asset from "@diag/assets/embedded/cli";
import { assetPath } from "@diag/assets/node";
import { listFiles, withScratchFolder } from "@diag/io/node";
import { html, renderPage } from "@diag/page";
import type { Example } from "../demo/example.ts";
import { EXAMPLES } from "../demo/examples.ts";
import { toolCard } from "../demo/index-page.ts";
import type { WebData } from "./messages.ts";

// No request can leave the page. A report in the frame inherits this, and has a stricter rule for scripts of its own.
const POLICY = [
  "default-src 'none'",
  "script-src 'unsafe-inline' 'unsafe-eval' blob:",
  "style-src 'unsafe-inline'",
  "img-src data: blob:",
  "worker-src blob:",
  "frame-src blob:",
  "form-action 'none'",
  "base-uri 'none'",
].join("; ");

/** One file that holds the five cores and the demo's examples. */
export async function renderWeb(): Promise<string> {
  const cards = EXAMPLES.map((example, index) =>
    toolCard(
      example,
      html`<p>${example.takes}</p><p><button type="button" data-example="${index}">Try the ${example.tool} example</button></p>`,
    ),
  );
  const body = html`<h1>Drop the evidence, and get the answer</h1>
<section id="drop" class="drop">
<p>Drop files, a folder or an archive anywhere on this page, or paste a log. Nothing leaves your browser.</p>
<p class="choosers"><label>Files <input type="file" id="files" multiple></label><label>A folder <input type="file" id="folder" webkitdirectory></label></p>
<details><summary>Paste into a box</summary><textarea id="log" rows="6" aria-label="A job's log"></textarea><button type="button" id="analyse">Analyse this log</button></details>
</section>
<p id="working" hidden><progress aria-label="Progress"></progress> <span id="step"></span> <button type="button" id="cancel">Cancel</button></p>
<div id="result" aria-live="polite"></div>
<div class="tools">${cards}</div>
<h2>What needs the command line</h2>
<ul>
<li>A running job, and measuring anything: <code>diag flight live</code> and <code>run</code>, <code>diag bench exec</code> and <code>bisect</code>.</li>
<li>Raw thread traces whose code objects must be disassembled, which takes LLVM. <code>diag att convert</code> writes a folder that opens here.</li>
<li>A probe run's pictures and clips (<code>diag probe view</code>), other tools' logs (<code>diag probe import</code>), and buckets.</li>
<li>Any flag, and archives that do not fit in memory once unpacked.</li>
</ul>`;
  const data: WebData = {
    worker: asset("web-worker.js").text,
    examples: await withScratchFolder("diag-web-", (scratch) =>
      Promise.all(EXAMPLES.map((one) => filesOf(one, scratch))),
    ),
  };
  return renderPage({
    tool: "web",
    title: "Drop a file",
    body,
    data,
    styles: [asset("front.css")],
    scripts: [asset("web.js")],
    policy: POLICY,
  });
}

async function filesOf({ dropped }: Example, scratch: string): Promise<Record<string, string>> {
  const demo = assetPath("cli/demo");
  const root = typeof dropped === "string" ? join(demo, dropped) : await dropped(demo, scratch);
  const inner = (await stat(root)).isFile() ? [""] : listFiles(root);
  const names = inner.map((name) => join(basename(root), name));
  return Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await readFile(join(dirname(root), name), "base64")])),
  );
}
