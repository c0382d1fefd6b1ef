const SIDE = 7;
const cells = Array.from({ length: SIDE * SIDE }, (_, cell) => {
  if (cell % 2 === 0) return document.createElement("div");
  const line = document.createElement("button");
  line.ariaLabel = `Line ${cell}`;
  line.onclick = () => window.arcade.submit({ line: cell });
  return line;
});
document.getElementById("board").append(...cells);

window.arcade = {
  render(state, { inputEnabled }) {
    const myTurn = inputEnabled && state.mover === state.me;
    cells.forEach((element, cell) => {
      const kind = cell % 2 ? "line" : Math.floor(cell / SIDE) % 2 ? "box" : "dot";
      element.className = `${kind} seat${state.cells[cell]}`;
      element.toggleAttribute("disabled", !myTurn || state.cells[cell] !== null);
    });
    document.getElementById("status").textContent = `Gold ${state.scores[0]} – ${state.scores[1]} Blue${myTurn ? " · Your move" : ""}`;
  },
};
