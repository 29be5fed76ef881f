import { describe, test } from "vitest";
import { HOW_TO_GET, locate, type RealPart } from "./real-parts.ts";

/**
 * A suite that needs real data or programs. Where one is absent, the suite is skipped by name and its body
 * is not run; with DIAG_TEST_REQUIRE_ALL set, as in CI, it fails instead.
 */
export function describeWith(parts: readonly RealPart[], name: string, body: () => void): void {
  const missing = parts.filter((part) => locate(part) === undefined);
  if (missing.length === 0) {
    describe(name, body);
    return;
  }
  const reason = missing.map((part) => `needs ${part} (${HOW_TO_GET[part]})`).join("; ");
  test(name, ({ skip }) => {
    if (process.env.DIAG_TEST_REQUIRE_ALL) throw new Error(reason);
    skip(reason);
  });
}
