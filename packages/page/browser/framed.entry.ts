// A file that is dragged straight onto a frame never reaches the page around it, which in `diag web` wants it.
addEventListener("dragover", ({ dataTransfer }) => {
  if (parent !== self && dataTransfer?.types.includes("Files")) parent.postMessage("dragging", "*");
});
