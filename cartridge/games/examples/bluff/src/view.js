const faces = (dice) => dice.map((die) => "⚀⚁⚂⚃⚄⚅"[die - 1]).join("");
const hidden = (count) => "▢".repeat(count);
const show = (id, text) => (document.getElementById(id).textContent = text);

window.arcade = {
  render({ me = 0, dice, diceLeft, bid, shown }, { observation, inputEnabled }) {
    show("own", dice ? faces(dice) : hidden(diceLeft[me]));
    show("rival", hidden(diceLeft[1 - me]));
    show("status", bid ? `The bid: at least ${bid.count} showing ${bid.face}` : "No bid yet");
    show("shown", shown ? `Last call: ${shown.hands.map(faces).join(" and ")}. Seat ${shown.loser + 1} lost a die.` : "");
    const buttons = (inputEnabled ? observation.legalActions.slice(0, 13) : []).map((action) => {
      const button = document.createElement("button");
      button.textContent = action.label;
      button.onclick = () => window.arcade.submit(action);
      return button;
    });
    document.getElementById("moves").replaceChildren(...buttons);
  },
};
