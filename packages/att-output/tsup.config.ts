export { default } from "../../scripts/library-build.ts";
