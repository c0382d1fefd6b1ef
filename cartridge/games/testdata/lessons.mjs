import assert from "node:assert/strict";
import { finish, given, visitor } from "rung/browser";

const page = await visitor();
await page.goto(`${given.base}/testdata/host.html`);

for (const [game, lessons] of Object.entries(given.lessons)) {
  assert.ok(lessons.length > 0, `${game} has no lessons`);
  for (const { title, replay, seat } of lessons) {
    const { pictures, range, warning } = await page.evaluate(async ({ game, replay, seat }) => {
      const { mount } = await import(`/${game}/bundle/viz/viz.js`);
      const viewer = await mount("#column", replay, { seat, speed: 8 });
      await viewer.loaded;
      const picture = () => document.querySelector(".tb-stage canvas").toDataURL();
      const pictures = [picture()];
      for (viewer.play(); viewer.playing; ) await new Promise(requestAnimationFrame);
      pictures.push(picture());
      const warning = document.querySelector(".tb-warning").textContent;
      viewer.destroy();
      return { pictures, range: viewer.range, warning };
    }, { game, replay, seat });
    assert.deepEqual({ range, warning }, { range: [0, replay.deltas.length], warning: "" }, `${game}: ${title}`);
    assert.ok(pictures[0] !== pictures[1], `${game}: ${title}: the board did not change`);
  }
}
await finish();
