export { type Asset, bytesOfAsset } from "./asset.ts";
