import { PlotView } from "./plot.ts";

// A page may have hundreds, so each is drawn when it comes near the screen.
const nearing = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting || !(target instanceof HTMLElement)) continue;
      nearing.unobserve(target);
      new PlotView(target, JSON.parse(target.dataset.plot ?? ""));
    }
  },
  { rootMargin: "1500px" },
);
for (const figure of document.querySelectorAll("[data-plot]")) nearing.observe(figure);
