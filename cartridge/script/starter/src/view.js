// The view runs in the browser. It draws what it is given and submits actions; it decides nothing.

window.arcade = {
  render(state, { observation, inputEnabled }) {
    document.getElementById("stones").textContent = "● ".repeat(state.stones);
    const buttons = (inputEnabled ? observation.legalActions : []).map((action) => {
      const button = document.createElement("button");
      button.textContent = action.label;
      button.onclick = () => window.arcade.submit(action);
      return button;
    });
    document.getElementById("moves").replaceChildren(...buttons);
  },
};
