import { pageData } from "@diag/page/browser";
import type { TimelineData } from "../src/model/timeline-data.ts";
import { linkCodeView } from "./code-view.ts";
import { mountTimeline } from "./timeline.ts";

const timelines = pageData<TimelineData[]>();
for (const [index, run] of document.querySelectorAll<HTMLElement>(".run").entries()) {
  linkCodeView(run);
  const [element, data] = [run.querySelector<HTMLElement>(".timeline"), timelines[index]];
  if (element && data) mountTimeline(element, data);
}
