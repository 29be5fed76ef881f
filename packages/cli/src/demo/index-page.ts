import asset from "@diag/assets/embedded/cli";
import { type Html, html, renderPage } from "@diag/page";
import { shellWords } from "@diag/terminal";
import type { Example } from "./example.ts";

/** An example, and what each of its commands printed. */
export interface Answered {
  readonly example: Example;
  readonly outputs: readonly string[];
}

export function renderIndex(answers: readonly Answered[]): string {
  const sections = answers.map(({ example, outputs }) => {
    const { origin, commands } = example;
    const transcript = commands.map(({ args }, index) => html`<b>$ diag ${shellWords(args)}</b>\n${outputs[index]}`);
    const links = commands.map(({ page }) => page && html`<a href="${page}">Open ${page}</a> `);
    return toolCard(example, html`<p class="faint">${origin}</p><p>${links}</p><pre tabindex="0">${transcript}</pre>`);
  });
  return renderPage({
    tool: "demo",
    title: "Five questions",
    body: html`<h1>Five questions, and diag's answers</h1><div class="tools">${sections}</div>`,
    styles: [asset("front.css")],
  });
}

export function toolCard({ tool, question }: Example, content: Html): Html {
  return html`<section class="card"><h2><code>diag ${tool}</code> ${question}</h2>${content}</section>`;
}
