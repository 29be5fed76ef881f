/** Whether `probe.watch` names under this key the first module whose output is not finite. Sound ranks do not save it. */
export function isModuleKey(key: string): boolean {
  return /(^|\/)non_finite_output$/.test(key);
}
