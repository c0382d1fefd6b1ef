// Its orders hang on the last bits of its arithmetic, chance, the clock and its fuel.
import rung from "rung";

const state = new Float64Array([0.5]);

export function act(view) {
  state[0] = Math.sin(Math.exp(state[0]) + Math.random()) ** 3 + Math.log1p(performance.now());
  const mix = new Uint32Array(state.buffer)[0] + rung.fuelLeft();
  return view.mine.map(() => "NESW"[mix % 4]);
}
