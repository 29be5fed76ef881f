/** The `data` that was given to `renderPage`. Our own code wrote it, so its type is trusted. */
export function pageData<T>(): T {
  return JSON.parse(document.getElementById("page-data")?.textContent ?? "null");
}
