import type { Page } from "playwright-core";

const NARROW = { width: 400, height: 800 };
const MIN_FONT_PIXELS = 11;

// These run in the page, and are sent as text, since the tests' types know no DOM.
const AXE_FAULTS = `axe.run(document, { runOnly: ["wcag2a", "wcag2aa"], iframes: false }).then(({ violations }) =>
  violations.flatMap(({ id, nodes }) => nodes.slice(0, 3).map(({ target, failureSummary }) => [id, target, failureSummary].join(" "))))`;
const NARROW_FAULTS = `(() => {
  const faults = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls sideways"] : [];
  const answer = document.querySelector(".answer, h1")?.getBoundingClientRect();
  if (!answer || answer.top + scrollY > innerHeight - 40) faults.push("the answer is out of view");
  for (const element of document.body.querySelectorAll("*")) {
    const text = [...element.childNodes].find((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    if (!text || !element.checkVisibility() || element.matches("title")) continue;
    const pixels = parseFloat(getComputedStyle(element).fontSize) * (element.getScreenCTM?.()?.a ?? 1);
    if (pixels < ${MIN_FONT_PIXELS}) faults.push(pixels.toFixed(1) + " px: " + text.data.slice(0, 40));
  }
  return faults.slice(0, 10);
})()`;
const NEXT_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))";

/** Where a page, as it now stands, falls short of WCAG AA in either theme, or does not fit a phone. */
export async function pageFaults(page: Page): Promise<string[]> {
  const [faults, size] = [[] as string[], page.viewportSize() ?? NARROW];
  await page.evaluate((await import("axe-core")).default.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.evaluate(NEXT_FRAMES);
    faults.push(...(await page.evaluate<string[]>(AXE_FAULTS)).map((fault) => `${colorScheme}: ${fault}`));
  }
  await page.setViewportSize(NARROW);
  await page.evaluate(NEXT_FRAMES);
  faults.push(...(await page.evaluate<string[]>(NARROW_FAULTS)));
  await page.setViewportSize(size);
  return faults;
}
