import { groupBy } from "@diag/stats";
import { framesOf } from "../analyse/logs/places.ts";
import { quotesOf, victimsIn } from "../analyse/logs/quotes.ts";
import type { Blame } from "../analyse/verdict/verdict.ts";
import { formatFrame, userFrame } from "../model/frames.ts";
import { type Account, formatQuote, hasTimedOut, isVictim, type Testimony } from "../model/testimony.ts";
import { agree, capitalize } from "../model/wording.ts";
import { JOB } from "./logged.ts";
import { adding, type Rule } from "./rule.ts";

// SIGKILL and SIGTERM come from outside. SIGABRT is left out: it is also how NCCL's watchdog and Gloo end a victim.
const KILLING_SIGNALS = [9, 15];
const CRASHING_SIGNALS = [4, 7, 8, 11];
// vLLM's and SGLang's workers log an exception that has reached their outermost loop, and do not recover.
const WORKER_LOOPS = ["worker_busy_loop", "_run_worker_process", "run_scheduler_process"];

/**
 * `crashed`: a rank's log shows a crash, or an exception that is not about communication, unless most ranks fail alike
 * (`all_failed`). `killed`: it got a SIGKILL or SIGTERM that the launcher did not send. What the dumps show of the
 * others is then only its wake.
 */
export const OWN_FAILURES: Rule<"crashed" | "killed" | "all_failed"> = {
  explanations: {
    crashed: {
      summary: ({ who, detail }) => `${capitalize(who)} crashed: ${detail}`,
      advice: "Fix this error first. The other ranks' errors only follow from it.",
    },
    killed: {
      summary: ({ who, ranks, detail }) =>
        `${capitalize(who)} ${agree(ranks, "was", "were")} killed, and not by the launcher: ${detail}`,
      advice: "Look for the out-of-memory killer in the host's kernel log (`dmesg -T`), and at the job's memory limit.",
    },
    all_failed: {
      summary: ({ detail }) => `The ranks failed alike, so none is singled out: ${detail}`,
      advice: "This is a fault of the job itself, and no hang. Fix that error.",
    },
  },
  check(inquiry) {
    const { testimony, ranks } = inquiry.situation.rollCall.job;
    if (!testimony) return inquiry;
    const failed = [...testimony.accounts].flatMap(([rank, account]) => {
      const failure = failureOf(account, testimony);
      return failure ? [{ rank, account, ...failure }] : [];
    });
    if (failed.length === 0) return inquiry;
    const kinds = [...groupBy(failed, ({ cause, detail }) => cause + detail.replace(/\d+/g, "")).values()];
    const victims = victimsIn(testimony);
    const blames = kinds.map((same): Blame => {
      const [{ cause, detail, account }] = same;
      const frame = userFrame(account.error?.frames ?? framesOf(account) ?? []);
      const kernel = testimony.unplaced.filter(({ kind }) => kind === "kernel").slice(0, 2);
      const evidence = [
        ...quotesOf(
          same.map(({ rank }) => rank),
          testimony,
        ),
        ...(frame ? [`It was in ${formatFrame(frame)}.`] : []),
        ...kernel.map(({ quote }) => formatQuote(quote)),
      ];
      return {
        cause,
        culprits: same.map(({ rank }) => rank),
        place: JOB,
        blocks: true,
        logged: { detail, evidence, victims },
      };
    });
    const [first] = blames;
    if (first && blames.length === 1 && 2 * failed.length > Math.max(2, ranks.length) && victims.length === 0)
      return {
        ...inquiry,
        blames: [],
        doubts: [{ question: "all_failed", suspects: [], place: undefined, logged: first.logged }],
      };
    // A second fault is still believed where somebody waited for it until a timeout.
    const anyTimedOut = [...testimony.accounts.values()].some(hasTimedOut);
    const stands = ({ mismatch, culprits }: Blame): boolean =>
      mismatch !== undefined || (anyTimedOut && !culprits.some((rank) => victims.includes(rank)));
    return adding({ ...inquiry, blames, doubts: [] }, { blames: inquiry.blames.filter(stands) });
  },
};

function failureOf(
  account: Account,
  { accounts, unplaced }: Testimony,
): { cause: "crashed" | "killed"; detail: string } | undefined {
  const { error, exit } = account;
  if (isVictim(account)) return undefined;
  // PyTorch puts the rank only before an exception that nothing caught. Any other may have been logged and survived.
  const isFatal =
    error?.speaker.isPrefixed === true ||
    WORKER_LOOPS.includes(error?.frames.at(-1)?.name ?? "") ||
    (exit !== undefined && exit.code > 0);
  if (error?.about === "own" && isFatal) return { cause: "crashed", detail: error.quote.text };
  if (!exit || exit.isByLauncher) return undefined;
  if (KILLING_SIGNALS.includes(-exit.code) && exit.isRootCause) return { cause: "killed", detail: exit.quote.text };
  const hasLeftPeers =
    exit.code > 0 &&
    exit.isRootCause &&
    // An error without a rank may be its own, and show it to be a victim.
    !unplaced.some((one) => one.kind === "error" && one.about !== "own") &&
    [...accounts.values()].some((other) => other.error?.about === "peer_lost") &&
    ![...accounts.values()].some(hasTimedOut);
  return CRASHING_SIGNALS.includes(-exit.code) || hasLeftPeers
    ? { cause: "crashed", detail: exit.quote.text }
    : undefined;
}
