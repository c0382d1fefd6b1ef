// Thumbnails, as data URLs small enough for a game's document.

const [WIDTH, HEIGHT] = [480, 270];
const MOST_CHARACTERS = 90_000;

/** @param {(ctx: CanvasRenderingContext2D) => void} paint */
function thumbnail(paint) {
  const canvas = Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT });
  const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  ctx.fillStyle = "#14181f";
  ctx.fillRect(0, 0, WIDTH, HEIGHT);
  paint(ctx);
  for (let quality = 0.9; ; quality /= 1.5) {
    const url = canvas.toDataURL("image/jpeg", quality);
    if (url.length <= MOST_CHARACTERS) return url;
  }
}

/** @param {File} file */
export async function fromPicture(file) {
  const picture = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not a picture that this browser can read.`);
  });
  const scale = Math.max(WIDTH / picture.width, HEIGHT / picture.height);
  const [width, height] = [picture.width * scale, picture.height * scale];
  return thumbnail((ctx) => ctx.drawImage(picture, (WIDTH - width) / 2, (HEIGHT - height) / 2, width, height));
}

/** @param {string} title */
export function fromTitle(title) {
  const hue = [...title].reduce((sum, letter) => (31 * sum + letter.charCodeAt(0)) % 360, 0);
  return thumbnail((ctx) => {
    const wash = ctx.createLinearGradient(0, 0, WIDTH, HEIGHT);
    wash.addColorStop(0, `hsl(${hue} 55% 32%)`);
    wash.addColorStop(1, `hsl(${hue + 50} 55% 14%)`);
    ctx.fillStyle = wash;
    ctx.fillRect(0, 0, WIDTH, HEIGHT);
    Object.assign(ctx, { fillStyle: "#fff", font: "700 52px Inter, system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    ctx.fillText(title, WIDTH / 2, HEIGHT / 2, WIDTH - 48);
  });
}
