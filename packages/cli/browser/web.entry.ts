import { pageData } from "@diag/page/browser";
import { type Html, html } from "@diag/page/html";
import type { Dropped, Job, Reply, WebData } from "../src/web/messages.ts";
import { chosenFiles, droppedFiles, exampleFiles, pastedLog } from "./dropped.ts";

const { worker: code, examples } = pageData<WebData>();
const workerUrl = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
const element = <Kind extends HTMLElement>(selector: string): Kind => document.querySelector(selector) as Kind;

let worker: Worker | undefined;
let given: readonly Dropped[] = [];
let isHalf = false;
let reportUrl = "";

function stop(content: Html): void {
  worker?.terminate();
  element("#working").hidden = true;
  element("#result").innerHTML = content.markup;
}

function fail(message: string): void {
  stop(html`<p class="answer doubt">${message}</p>`);
}

function start(files: readonly Dropped[], what?: string): void {
  if (files.length === 0) return;
  const inside = (folder: string, own: readonly Dropped[]): Dropped[] =>
    own.map(({ path, file }) => ({ path: `${folder}/${path}`, file }));
  [given, isHalf] = [isHalf ? [...inside("baseline", given), ...inside("target", files)] : files, false];
  stop(html``);
  show({ kind: "progress", progress: { label: "Opening", done: 0 } });
  worker = new Worker(workerUrl);
  worker.addEventListener("message", ({ data }) => show(data));
  worker.addEventListener("error", ({ message }) =>
    fail(message ?? "The browser ended the analysis. Use the command line."),
  );
  worker.postMessage({ files: given, what } satisfies Job);
}

function show(reply: Reply): void {
  if (reply.kind === "progress") {
    const { label, done, total } = reply.progress;
    element("#working").hidden = false;
    element("#step").textContent = label;
    if (total) element<HTMLProgressElement>("progress").value = done / total;
    else element("progress").removeAttribute("value");
  } else if (reply.kind === "choice") {
    const buttons = reply.options.map((what) => html` <button type="button" data-what="${what}">${what}</button>`);
    stop(html`<p class="answer doubt">These files are of several kinds. Read them as:${buttons}</p>`);
  } else if (reply.kind === "report") showReport(reply);
  else {
    isHalf = reply.kind === "half";
    fail(reply.message);
  }
}

function showReport({ command, text, page }: Extract<Reply, { kind: "report" }>): void {
  URL.revokeObjectURL(reportUrl);
  reportUrl = page ? URL.createObjectURL(new Blob([page], { type: "text/html" })) : "";
  const printed = html`<pre tabindex="0">${text}</pre>`;
  const full = html`<p><a href="${reportUrl}" download="report.html">Save the report</a></p><iframe title="The report" src="${reportUrl}"></iframe><details><summary>As text</summary>${printed}</details>`;
  stop(
    html`<h2 class="answer">${text.split("\n")[0]?.replace(/^\*\*(.*)\*\*$/, "$1")}</h2><p class="faint">As by <code>${command}</code></p>${page ? full : printed}`,
  );
  element("#result").scrollIntoView();
}

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.files)) return;
  start(chosenFiles(target.files));
  // So that the same files can be chosen again.
  target.value = "";
});
document.addEventListener("click", ({ target }) => {
  const { id, dataset: { example, what } = {} as DOMStringMap } = target as HTMLElement;
  if (example || id === "cancel") isHalf = false;
  if (example) start(exampleFiles(examples[Number(example)] ?? {}));
  if (what) start(given, what);
  if (id === "analyse") start(pastedLog(element<HTMLTextAreaElement>("#log").value));
  if (id === "cancel") fail("Cancelled.");
});
document.addEventListener("paste", ({ target, clipboardData }) => {
  if (target instanceof HTMLTextAreaElement || !clipboardData) return;
  start(clipboardData.files.length > 0 ? chosenFiles(clipboardData.files) : pastedLog(clipboardData.getData("text")));
});
// While this class is set, the report's frame lets drags through. The pointer moves again only once a drag is over.
const setDragging = (is: boolean): boolean => document.body.classList.toggle("dragging", is);
addEventListener("message", ({ data }) => data === "dragging" && setDragging(true));
addEventListener("pointermove", () => setDragging(false));
for (const type of ["dragover", "drop"] as const) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    setDragging(type === "dragover");
    if (type === "drop" && event.dataTransfer)
      droppedFiles(event.dataTransfer).then(start, (error) => fail(String(error)));
  });
}
