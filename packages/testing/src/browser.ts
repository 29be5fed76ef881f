import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import type { Page as FirefoxPage } from "puppeteer-core";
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

/** The same in Firefox, which Playwright can drive only in a build of its own. */
export async function openInFirefox(pathOrUrl: string): Promise<{ page: FirefoxPage; errors: string[] }> {
  const { launch } = await import("puppeteer-core");
  // A proxy that is not there keeps Firefox's own requests off the network. Loopback goes past it.
  const extraPrefsFirefox = {
    "network.proxy.type": 1,
    "network.proxy.socks": "file:///nowhere",
    "network.proxy.socks_remote_dns": true,
  };
  const browser = await launch({
    browser: "firefox",
    executablePath: programPath("firefox-esr"),
    extraPrefsFirefox,
    timeout: 100_000,
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  await page.setViewport({ width: 1280, height: 900 });
  await page.goto(isAbsolute(pathOrUrl) ? pathToFileURL(pathOrUrl).href : pathOrUrl);
  return { page, errors };
}
