import { analysisBody } from "../../present/analysis-html.ts";
import { formatAnalysis } from "../../present/analysis-text.ts";
import type { Handler } from "./handler.ts";

/** The front page. */
export function verdictHandler(): Handler {
  return {
    links: [{ path: "/", label: "Verdict" }],
    routes: [
      {
        path: "/",
        readOnly: true,
        refreshes: true,
        async handle({ job }) {
          const analysis = await job.diagnose();
          return { title: "Verdict", body: analysisBody(analysis), data: analysis };
        },
      },
    ],
    dump: { name: "verdict", create: async (job) => formatAnalysis(await job.diagnose()) },
  };
}
