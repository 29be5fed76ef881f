// The commands that `diag PATH` can choose, as far as the cores can do them.
import * as att from "@diag/att-output/core";
import * as bench from "@diag/bench-runner/core";
import type { TaskOptions } from "@diag/calls";
import * as flight from "@diag/flight-recorder/core";
import type { Input } from "@diag/io";
import * as probe from "@diag/probe/core";
import * as tensor from "@diag/tensor-compare/core";

type Inputs = readonly [Input, ...Input[]];
type Command = (inputs: Inputs, task: TaskOptions) => Promise<{ text: string; page?: string }>;

export const COMMANDS: Readonly<Record<string, Command>> = {
  async "flight analyze"(inputs, task) {
    const analysis = await flight.analyzeDumps(inputs, task);
    return { text: flight.formatAnalysis(analysis), page: flight.renderAnalysis(analysis) };
  },
  async "tensor compare"([baseline, target = baseline], task) {
    const comparison = await tensor.compareDumps(baseline, target, { ...task, pictures: "all" });
    return { text: tensor.formatComparison(comparison), page: tensor.renderComparison(comparison) };
  },
  async "tensor show"([file], task) {
    return { text: tensor.formatFileSummary(await tensor.summarizeFile(file, task)) };
  },
  async "att report"([capture], task) {
    const report = await att.reportTrace(capture, { ...task, pictures: true });
    return { text: att.formatReport(report), page: att.renderReport(report) };
  },
  async "att diff"([before, after = before], task) {
    const diff = await att.diffTraces(before, after, { ...task, pictures: true });
    return { text: att.formatDiff(diff), page: att.renderDiff(diff) };
  },
  async "bench compare"(inputs, task) {
    const report = await bench.compareResults(inputs, task);
    return { text: bench.formatReport(report), page: bench.renderReport(report) };
  },
  async "bench history"(inputs, task) {
    const history = await bench.followHistory(inputs, task);
    return { text: bench.formatHistory(history), page: bench.renderHistory(history) };
  },
  async "probe check"([run], task) {
    return { text: probe.formatResult(await probe.checkRun(run, task)) };
  },
};
