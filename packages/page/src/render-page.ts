import type { Asset } from "@diag/assets";
import pageAsset from "@diag/assets/embedded/page";
import { type Html, html } from "./html.ts";

export interface Page {
  /** The command's name, such as "flight". */
  readonly tool: string;
  readonly title: string;
  readonly body: Html;
  readonly navigation?: readonly { href: string; label: string; current?: boolean }[];
  /** They follow the theme. */
  readonly styles?: readonly Asset[];
  /** Only these, and scripts that they load, can run. */
  readonly scripts?: readonly Asset[];
  /** JSON for the scripts, which get it from `pageData()` in `@diag/page/browser`. */
  readonly data?: unknown;
  /** A Content-Security-Policy in place of the one that admits only the page's own scripts. */
  readonly policy?: string;
}

/** One HTML document that needs no other file, in light and dark. */
export function renderPage({ tool, title, body, navigation, styles = [], scripts = [], data, policy }: Page): string {
  const css = [pageAsset("theme.css"), ...styles].map(({ text }) => text).join("\n");
  const plots = body.markup.includes('<figure class="plot" data-plot=') ? [pageAsset("plot.js")] : [];
  const code = [pageAsset("theme-switch.js"), pageAsset("framed.js"), ...plots, ...scripts];
  const hashes = code.map(({ sha256 }) => `'sha256-${sha256}'`);
  // With "<" escaped, no value can close the script element.
  const json = data === undefined ? undefined : JSON.stringify(data).replaceAll("<", "\\u003c");
  const links = navigation?.map(
    ({ href, label, current }) => html`<a href="${href}"${current && html` aria-current="page"`}>${label}</a>`,
  );
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy ?? html`script-src ${hashes.join(" ")} 'strict-dynamic'; object-src 'none'; base-uri 'none'`}">
<link rel="icon" href="data:,">
<title>${title} · diag ${tool}</title>
<style>${{ markup: css }}</style>
</head>
<body>
<header class="masthead">
<span class="brand">diag <b>${tool}</b></span>
<nav>${links}</nav>
<button type="button" id="theme-switch">Light or dark</button>
</header>
<main>${body}</main>
${json !== undefined && html`<script type="application/json" id="page-data">${{ markup: json }}</script>`}
${code.map(({ text }) => html`<script>${{ markup: text }}</script>`)}
</body>
</html>
`.markup;
}
