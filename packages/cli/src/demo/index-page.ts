import { html, renderPage } from "@diag/page";
import { shellWords } from "@diag/terminal";
import type { Example } from "./example.ts";

/** An example, and what each of its commands printed. */
export interface Answered {
  readonly example: Example;
  readonly outputs: readonly string[];
}

export function renderIndex(answers: readonly Answered[]): string {
  const sections = answers.map(({ example: { question, origin, commands }, outputs }) => {
    const transcript = commands.map(({ args }, index) => html`<b>$ diag ${shellWords(args)}</b>\n${outputs[index]}`);
    const links = commands.map(({ page }) => page && html`<a href="${page}">Open ${page}</a> `);
    return html`<section class="card"><h2>${question}</h2><p class="faint">${origin}</p><p>${links}</p><pre>${transcript}</pre></section>`;
  });
  return renderPage({
    tool: "demo",
    title: "Five questions",
    body: html`<h1>Five questions, and diag's answers</h1>${sections}`,
  });
}
