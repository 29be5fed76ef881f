/** Ties a run's hotspot tables, source and instructions together, for mouse and keyboard. */
export function linkCodeView(run: HTMLElement): void {
  const source = run.querySelector<HTMLElement>(".pane.source");
  const isa = run.querySelector<HTMLElement>(".pane.isa");
  if (!source || !isa) return;
  const rows = [...isa.querySelectorAll<HTMLElement>("[data-line]")];
  const rowAt = (line: string | undefined): HTMLElement | undefined => rows.find((row) => row.dataset.line === line);
  let chosen: HTMLElement | undefined;
  const indexOfChosen = (among: HTMLElement[]): number => (chosen ? among.indexOf(chosen) : -1);

  const choose = (row: HTMLElement | undefined): void => {
    if (!row) return;
    chosen?.removeAttribute("aria-selected");
    chosen = row;
    row.setAttribute("aria-selected", "true");
    const { line, frame } = row.dataset;
    for (const element of run.querySelectorAll(".related")) element.classList.remove("related");
    const related = `[data-ends~="${line}"]${frame ? `, [data-frame="${frame}"]` : ""}`;
    for (const element of run.querySelectorAll(related)) element.classList.add("related");
    reveal(isa, row);
    reveal(source, source.querySelector(".related"));
  };
  const follow = (target: EventTarget | null): void => {
    const element =
      target instanceof Element ? target.closest<HTMLElement>("[data-line], [data-frame], [data-goto]") : null;
    const { line, frame, goto } = element?.dataset ?? {};
    if (line !== undefined) choose(rowAt(line));
    else if (frame !== undefined) {
      const ofFrame = rows.filter((row) => row.dataset.frame === frame);
      // Each further click moves on to the line's next instruction.
      choose(ofFrame[(indexOfChosen(ofFrame) + 1) % ofFrame.length]);
    } else if (goto !== undefined) {
      choose(rowAt(goto));
      isa.focus();
      isa.scrollIntoView({ block: "nearest" });
    }
  };

  run.addEventListener("click", (event) => follow(event.target));
  run.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter") follow(event.target);
    if (step === undefined || event.target !== isa) return;
    event.preventDefault();
    choose(rows[indexOfChosen(rows) + step]);
  });
  choose(rowAt(run.querySelector<HTMLElement>("[data-goto]")?.dataset.goto));
}

/** Scrolls only the pane, and only if the row is out of its sight. */
function reveal(pane: HTMLElement, row: Element | null): void {
  if (!row) return;
  const { top, height } = row.getBoundingClientRect();
  const offset = top - pane.getBoundingClientRect().top;
  if (offset < 2 * height || offset > pane.clientHeight - 2 * height) pane.scrollTop += offset - pane.clientHeight / 2;
}
