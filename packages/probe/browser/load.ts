import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { DATA_CALLBACK, dataName, type RunIndex, type ViewerData, type ViewerPage } from "../src/model/viewer-data.ts";

const POLL_MS = 1000;
const MAX_KEPT_FILES = 48;

const arrived = new Map<string, unknown>();
Reflect.set(window, DATA_CALLBACK, (name: string, data: unknown) => arrived.set(name, data));

/** Fetches from the server, or in an export runs the script that holds the data. */
async function fetchData(name: string, live: boolean): Promise<unknown> {
  if (live) {
    const response = await fetch(`${name}.json`);
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  const script = Object.assign(document.createElement("script"), { src: `${name}.js` });
  return new Promise((resolve, reject) => {
    script.addEventListener("error", () => reject(new Error(`${name}.js is missing from this export`)));
    script.addEventListener("load", () => {
      resolve(arrived.get(name));
      arrived.delete(name);
      script.remove();
    });
    document.head.append(script);
  });
}

/** The most recently used last. */
const kept = new Map<string, { revision: number; data: Promise<unknown> }>();

/** A run's data file, fetched once for each revision. Our own code wrote it, so its type is trusted. */
export function loadData<T extends ViewerData>({ live, runs }: ViewerPage, run: number, name: string): Promise<T> {
  const [known, revision] = [kept.get(name), runs[run]?.revision ?? 0];
  const data = known?.revision === revision ? known.data : fetchData(name, live);
  kept.delete(name);
  kept.set(name, { revision, data });
  for (const oldest of [...kept.keys()].slice(0, -MAX_KEPT_FILES)) kept.delete(oldest);
  data.catch(() => kept.delete(name));
  return data as Promise<T>;
}

export interface Loaded<T> {
  /** The last that arrived. It stays while the next is on its way, so that the page does not flicker. */
  readonly data?: T | undefined;
  readonly error?: string | undefined;
  /** False while those are the answer to an earlier `request`. */
  readonly isCurrent: boolean;
}

/** Calls `load` whenever `request`, which names what it loads, changes or a run grows. Without a request, it rests. */
export function useLoaded<T>(page: ViewerPage, request: string | undefined, load: () => Promise<T>): Loaded<T> {
  const [answer, setAnswer] = useState<{ turn: number; request?: string; data?: T; error?: string }>({ turn: 0 });
  const turns = useRef(0);
  // A plain effect would wait for the page to be painted before it asks.
  useLayoutEffect(() => {
    if (request === undefined) return;
    const turn = ++turns.current;
    // An answer counts even if more has been asked since, or a server slower than its run would never be heard.
    load().then(
      (data) => setAnswer((old) => (old.turn > turn ? old : { turn, request, data })),
      ({ message: error }: Error) =>
        setAnswer((old) => (old.turn > turn ? old : { ...(old.request === request && old), turn, request, error })),
    );
  }, [request, page.runs.map(({ revision }) => revision).join()]);
  return { data: answer.data, error: answer.error, isCurrent: answer.request === request };
}

/** The page with its runs' steps kept up to date, while a server follows them. */
export function useFollowed(first: ViewerPage): { page: ViewerPage; isCutOff: boolean } {
  const [state, setState] = useState({ page: first, isCutOff: false });
  useEffect(() => {
    if (!first.live) return;
    let timer = 0;
    const poll = async (): Promise<void> => {
      const asked = first.runs.map((_, nth) => fetchData(dataName.index(nth), true) as Promise<RunIndex>);
      const runs = await Promise.all(asked).catch(() => undefined);
      setState((old) => {
        const isSame = runs?.every(({ revision }, nth) => revision === old.page.runs[nth]?.revision) && !old.isCutOff;
        return isSame ? old : { page: runs ? { live: true, runs } : old.page, isCutOff: !runs };
      });
      timer = window.setTimeout(poll, POLL_MS);
    };
    timer = window.setTimeout(poll, POLL_MS);
    return () => clearTimeout(timer);
  }, [first]);
  return state;
}
