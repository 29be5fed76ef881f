import { pageData, selection } from "@diag/page/browser";
import { render } from "preact";
import type { ViewerPage } from "../src/model/viewer-data.ts";
import { changeView } from "./view-state.ts";
import { Viewer } from "./viewer.tsx";

const [root, page] = [document.getElementById("viewer"), pageData<ViewerPage>()];
if (page.runs.length > 1 && selection().size === 0) changeView({ against: "run", layout: "beside" }, "step");
if (root) render(<Viewer page={page} />, root);
