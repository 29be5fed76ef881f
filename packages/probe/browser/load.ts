import { useEffect, useState } from "preact/hooks";
import { DATA_CALLBACK, dataName, type RunIndex, type ViewerData, type ViewerPage } from "../src/model/viewer-data.ts";

const POLL_MS = 1000;

const arrived = new Map<string, unknown>();
Reflect.set(window, DATA_CALLBACK, (name: string, data: unknown) => arrived.set(name, data));

/** Fetches from the server, or in an export runs the script that holds the data. Our own code wrote it, so its type is trusted. */
async function load<T extends ViewerData>(name: string, live: boolean): Promise<T> {
  if (live) {
    const response = await fetch(`${name}.json`);
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  const script = Object.assign(document.createElement("script"), { src: `${name}.js` });
  return new Promise((resolve, reject) => {
    script.addEventListener("error", () => reject(new Error(`${name}.js is missing from this export`)));
    script.addEventListener("load", () => {
      resolve(arrived.get(name) as T);
      arrived.delete(name);
      script.remove();
    });
    document.head.append(script);
  });
}

export interface Loaded<T> {
  /** The last that arrived. It stays while the next is on its way, so that the page does not flicker. */
  readonly data?: T | undefined;
  /** What `data` is the answer to. */
  readonly name?: string;
  readonly error?: string;
}

/** Loads `name`, and again whenever `revision` changes. */
export function useData<T extends ViewerData>(name: string | undefined, live: boolean, revision = 0): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    if (name === undefined) return;
    let isWanted = true;
    load<T>(name, live).then(
      (data) => isWanted && setLoaded({ data, name }),
      (error: Error) => isWanted && setLoaded({ error: error.message }),
    );
    return () => {
      isWanted = false;
    };
  }, [name, live, revision]);
  return name === undefined ? {} : loaded;
}

/** The runs' steps, kept up to date while a server follows them. */
export function useRuns({ live, runs: first }: ViewerPage): { runs: readonly RunIndex[]; isCutOff: boolean } {
  const [state, setState] = useState({ runs: first, isCutOff: false });
  useEffect(() => {
    if (!live) return;
    let timer = 0;
    const poll = async (): Promise<void> => {
      const runs = await Promise.all(first.map((_, nth) => load<RunIndex>(dataName.index(nth), true))).catch(
        () => undefined,
      );
      setState((old) => {
        const isSame = runs?.every(({ revision }, nth) => revision === old.runs[nth]?.revision) && !old.isCutOff;
        return isSame ? old : { runs: runs ?? old.runs, isCutOff: !runs };
      });
      timer = window.setTimeout(poll, POLL_MS);
    };
    timer = window.setTimeout(poll, POLL_MS);
    return () => clearTimeout(timer);
  }, [live, first]);
  return state;
}
