import { pageData } from "@diag/page/browser";
import { render } from "preact";
import type { ViewerPage } from "../src/model/viewer-data.ts";
import { Viewer } from "./viewer.tsx";

const root = document.getElementById("viewer");
if (root) render(<Viewer page={pageData<ViewerPage>()} />, root);
