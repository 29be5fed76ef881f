// Where ranks stand in their code, by their stacks and tracebacks.
import { groupBy } from "@diag/stats";
import type { Frame } from "../../model/dump.ts";
import { blockingCall, formatFrame, libraryFrame, userFrame, userFrames } from "../../model/frames.ts";
import { type Account, isVictim, type Testimony } from "../../model/testimony.ts";
import { agree, capitalize, nameRanks } from "../../model/wording.ts";

// Where PyTorch's own code blocks on peers or on the GPU, besides the functions of torch.distributed themselves.
const WAITING_FUNCTION =
  /^(_engine_run_backward|_wait_batch_p2p|synchronize|wait_tensor|trigger_wait|_sync_\w+|_broadcast_coalesced|_distributed_broadcast_coalesced|_verify_param_shape_across_processes|_pre_forward|_\w*rendezvous\w*|_create_c10d_store)$/;
const DISTRIBUTED_CODE = /(^|[\\/])torch[\\/]distributed[\\/]/;
const MAX_PLACES = 3;

export function looksWaiting(stack: readonly Frame[]): boolean {
  const [innermost] = stack.filter(({ filename }) => filename.endsWith(".py"));
  if (!innermost) return false;
  // An operator's wrapper hides which one it is, so its caller tells.
  const caller = /[\\/]_ops\.py$/.test(innermost.filename)
    ? stack.find(({ filename }) => filename !== innermost.filename)
    : innermost;
  return (
    blockingCall(stack) !== undefined ||
    WAITING_FUNCTION.test(innermost.name) ||
    DISTRIBUTED_CODE.test(caller?.filename ?? "")
  );
}

/** The stack of a rank at its end, or when it was asked. */
export function framesOf(account: Account): readonly Frame[] | undefined {
  return (
    (isVictim(account) && account.error?.frames.length ? account.error.frames : undefined) ?? account.stack?.frames
  );
}

/** Equal for ranks that are at the same line of the job's own code, by the same calls. */
export function placeOfStack(frames: readonly Frame[]): string {
  return userFrames(frames)
    .map(({ name, line }) => `${name}:${line}`)
    .join();
}

/**
 * The ranks whose stacks show them at work in the job's own code while others wait. A bare `work.wait()` looks like
 * the job's own code, so a line at which most ranks stand, or at which one has timed out, counts as waiting too.
 */
export function ranksAtWork({ accounts }: Testimony): number[] {
  const seen = [...accounts].flatMap(([rank, account]) => {
    const frames = framesOf(account);
    return frames ? [{ rank, waits: isVictim(account) || looksWaiting(frames), place: placeOfStack(frames) }] : [];
  });
  return [...groupBy(seen, ({ place }) => place).values()].flatMap((same) => {
    const isWaitingPlace = same.length > 1 && 2 * same.length > seen.length && !same.some(({ waits }) => waits);
    const hasVictim = same.some(({ rank }) => isVictim(accounts.get(rank) as Account));
    return same.filter(({ waits }) => !waits && !isWaitingPlace && !hasVictim).map(({ rank }) => rank);
  });
}

/** Where the `odd` ranks stand, and then where the others do, for the first few places. */
export function describePlaces(odd: readonly number[], { accounts }: Testimony): string[] {
  const placed = [...accounts].flatMap(([rank, account]) => {
    const frames = framesOf(account) ?? [];
    const [own, inner] = [userFrame(frames), libraryFrame(frames)];
    return own
      ? { rank, where: `${inner && inner !== own ? `${formatFrame(inner)}, called from ` : ""}${formatFrame(own)}` }
      : [];
  });
  const oddFirst = placed.sort((a, b) => Number(odd.includes(b.rank)) - Number(odd.includes(a.rank)));
  return [...groupBy(oddFirst, ({ where }) => where)].slice(0, MAX_PLACES).map(([where, same]) => {
    const ranks = same.map(({ rank }) => rank);
    return `${capitalize(nameRanks(ranks))} ${agree(ranks, "is", "are")} in ${where}.`;
  });
}
