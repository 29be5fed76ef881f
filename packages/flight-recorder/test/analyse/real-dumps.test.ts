import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describeWith, sharedPath } from "@diag/testing";
import { expect, test } from "vitest";
import { analysisSchema, analyzeDumps, formatAnalysis } from "../../src/index.ts";

const HEALTHY = { status: "healthy", culpritRanks: [], suspectRanks: [], findings: [], warnings: [] };

describeWith(["shared"], "real dumps with known faults", () => {
  const root = sharedPath("flight-recorder", "dumps");
  const cases = readdirSync(root)
    .flatMap((name) => ["pickle", "json", "."].map((encoding) => [name, encoding]))
    .filter(([name, encoding]) => existsSync(`${root}/${name}/${encoding}/`));

  test("all 23 cases are there", () => expect(new Set(cases.map(([name]) => name)).size).toBe(23));

  test.each(cases)("%s in %s", async (name, encoding) => {
    const truth = JSON.parse(readFileSync(`${root}/${name}/expected.json`, "utf8"));
    const analysis = await analyzeDumps(`${root}/${name}/${encoding}`);
    expect(analysisSchema.parse(analysis)).toEqual(analysis);
    expect(formatAnalysis(analysis).split("\n").length).toBeLessThan(40);
    if (truth.cause === "none") return expect(analysis).toMatchObject(HEALTHY);
    if (name.startsWith("p2p_hang")) {
      return expect(analysis).toMatchObject({ status: "undecided", culpritRanks: [], suspectRanks: [1, 2] });
    }
    expect(analysis).toMatchObject({ status: "fault", culpritRanks: truth.culprit_ranks, suspectRanks: [] });
    const causes = name === "gil_held" ? ["not_issued", "unresponsive"] : [truth.cause];
    for (const finding of analysis.findings) {
      expect(causes).toContain(finding.cause);
      if (truth.group) expect(finding.group).toEqual(truth.group);
      if (truth.collective_seq_id) expect(finding.collectiveSeqId).toBe(truth.collective_seq_id);
      if (truth.victim_ranks) expect(finding.victimRanks).toEqual(truth.victim_ranks);
    }
  });
});
