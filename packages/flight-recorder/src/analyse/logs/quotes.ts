import { type Account, formatQuote, isVictim, type Statement, type Testimony } from "../../model/testimony.ts";

// One line of each of a few ranks is enough to find the rest.
const MAX_QUOTED_RANKS = 2;

export function victimsIn({ accounts }: Testimony): number[] {
  return [...accounts].filter(([, account]) => isVictim(account)).map(([rank]) => rank);
}

/** The most telling line of each of the first ranks that have one. */
export function quotesOf(ranks: readonly number[], { accounts }: Testimony): string[] {
  const lines = ranks.flatMap((rank) => {
    const account = accounts.get(rank);
    const statement = account && tellingStatement(account);
    return statement ? `Rank ${rank}: ${formatQuote(statement.quote)}` : [];
  });
  return lines.slice(0, MAX_QUOTED_RANKS);
}

function tellingStatement({ timeouts, error, exit, stack, progress, launches }: Account): Statement | undefined {
  const ownExit = exit?.isByLauncher ? undefined : exit;
  const raised = error?.about === "stopped" ? undefined : error;
  return (
    timeouts[0] ??
    raised ??
    ownExit ??
    stack ??
    progress[0] ??
    launches.find(({ standing }) => standing !== "level") ??
    exit
  );
}
