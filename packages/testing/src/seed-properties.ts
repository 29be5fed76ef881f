import * as fc from "fast-check";

// A fixed seed makes a failure repeat; DIAG_TEST_SEED explores other inputs.
fc.configureGlobal({ seed: Number(process.env.DIAG_TEST_SEED ?? 1) });
