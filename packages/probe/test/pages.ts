// What the tests of the viewer's page share.
import { join } from "node:path";
import { scratchDir } from "@diag/testing";
import { expect, onTestFinished, vi } from "vitest";
import { exportRun, serveRun } from "../src/index.ts";
import { bytes, floats } from "./tensors.ts";

export const MARKUP = '</script><img src=x onerror="alert(1)"> & "雪"';

export async function served(run, options) {
  const viewer = await serveRun(run, options);
  onTestFinished(() => viewer.close());
  return viewer;
}

export async function exported(run, options) {
  return (await exportRun(run, join(scratchDir(), "out"), options)).destination;
}

/** Noise in [0, 1], with a NaN at each of these indices. */
export function noise(shape, seed, nanAt = []) {
  const { data } = bytes(shape, seed);
  return floats(shape, (index) => (nanAt.includes(index) ? Number.NaN : data[index] / 255));
}

export const eventually = (read, expected) => vi.waitFor(async () => expect(await read()).toEqual(expected), 30_000);

export const textsOf = async (page, selector) =>
  (await page.locator(selector).allTextContents()).map((text) => text.replace(/\s+/g, " ").trim());

export const shows = (page, selector, expected) => eventually(() => textsOf(page, selector), expected);

export const card = (name) => `[data-card="${name}"]`;

/** The runs, steps and ranks of the pictures that the page shows. */
export const shownPictures = (page) =>
  page
    .locator(".tile .shown > img:not(.overlay)")
    .evaluateAll((all) => all.map(({ src }) => /run-(\d).*step-(\d+)\/rank-(\d+)/.exec(src).slice(1).join(" ")));

/** Whether an element is on the screen, with nothing over its middle. It runs in the page. */
export function isUncovered(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}
