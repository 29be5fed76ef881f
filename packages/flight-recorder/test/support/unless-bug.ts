import { isDiagError } from "@diag/calls";

/** For `catch`: a refusal gives nothing, and any other error fails the test. */
export const unlessBug = (error) => (isDiagError(error) ? undefined : Promise.reject(error));
