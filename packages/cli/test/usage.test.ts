import { runDiag } from "@diag/testing";
import { expect, test } from "vitest";

test("an unknown flag exits 2 with one line on stderr", async () => {
  expect(await runDiag(["--frobnicate"])).toEqual({
    exitCode: 2,
    stdout: "",
    stderr: "diag: unknown option '--frobnicate'\n",
  });
});
