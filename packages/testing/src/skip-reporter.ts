import type { Reporter, TestModule } from "vitest/node";

/** Lists the suites that were skipped for want of a real part, under a line on how to get it. */
export default class SkipReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const suitesByReason = new Map<string, string[]>();
    for (const module of modules) {
      for (const test of module.children.allTests("skipped")) {
        const result = test.result();
        if (result.state !== "skipped" || result.note === undefined) continue;
        const suites = suitesByReason.get(result.note) ?? [];
        suitesByReason.set(result.note, [...suites, `  ${module.project.name}: ${test.fullName}\n`]);
      }
    }
    for (const [reason, suites] of suitesByReason) process.stdout.write(`Skipped, ${reason}:\n${suites.join("")}`);
  }
}
