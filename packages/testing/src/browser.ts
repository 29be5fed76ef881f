import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { onTestFinished } from "vitest";
import { programPath } from "./real-parts.ts";

export interface OpenPage {
  page: Page;
  /** Uncaught errors and console errors so far; a sound page has none. */
  errors: string[];
}

/** Opens a file or a loopback URL in Chromium, until the running test ends. */
export async function openPage(pathOrUrl: string, colorScheme: "light" | "dark" = "light"): Promise<OpenPage> {
  const { launchChromium } = await import("./chromium.ts");
  const browser = await launchChromium(programPath("chromium"));
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ colorScheme, viewport: { width: 1280, height: 900 } });
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error") errors.push(message.text());
  });
  await page.goto(isAbsolute(pathOrUrl) ? pathToFileURL(pathOrUrl).href : pathOrUrl);
  return { page, errors };
}
