// Values as text, much as Node prints them.

const MOST_ITEMS = 100;
const WIDTH = 72;

/** @param {string} text */
function quote(text) {
  const escaped = JSON.stringify(text);
  return text.includes("'") ? escaped : `'${escaped.slice(1, -1).replaceAll('\\"', '"')}'`;
}

/** @param {any} value that is not an object */
function plain(value) {
  switch (typeof value) {
    case "string":
      return quote(value);
    case "bigint":
      return `${value}n`;
    case "function":
      if (/^class\b/.test(Function.prototype.toString.call(value))) return `[class ${value.name || "(anonymous)"}]`;
      return value.name ? `[Function: ${value.name}]` : "[Function (anonymous)]";
    default:
      return Object.is(value, -0) ? "-0" : String(value);
  }
}

/**
 * The frames of an error that are the bot's own. They have no columns, which erasing types moves.
 * @param {any} error
 * @returns {string[]}
 */
export function framesOf(error) {
  const frames = String(error.stack ?? "")
    .split("\n")
    .filter((line) => /^ +at .*:\d/.test(line) && !line.includes("rung:/"));
  const made = frames.findIndex((line) => line.includes(`at ${error.constructor?.name} (`)); // by a class of the bot's own
  return frames.slice(made + 1).map((line) => line.replace(/(:\d+):\d+(\)?)$/, "$1$2"));
}

/**
 * @param {Iterable<any>} all
 * @param {number} count
 * @param {(item: any) => string} show
 */
function firstItems(all, count, show) {
  const items = [];
  for (const item of all) {
    if (items.length === MOST_ITEMS) break;
    items.push(show(item));
  }
  const more = count - items.length;
  return more > 0 ? [...items, `... ${more} more item${more === 1 ? "" : "s"}`] : items;
}

/**
 * @param {object} object
 * @param {(value: any) => string} show
 */
function properties(object, show) {
  return Object.keys(object).map((key) => {
    const { get, value } = Object.getOwnPropertyDescriptor(object, key);
    return `${/^[A-Za-z_]\w*$/.test(key) ? key : quote(key)}: ${get ? "[Getter]" : show(value)}`;
  });
}

/**
 * Puts items on one line if they fit. Otherwise short items of a list share lines, and the rest have one each.
 * @param {string} open
 * @param {string[]} items
 * @param {string} close
 */
function enclose(open, items, close) {
  if (items.length === 0) return open + close;
  const line = items.join(", ");
  if (open.length + line.length <= WIDTH && !line.includes("\n")) return `${open} ${line} ${close}`;
  const lines = [];
  for (const item of items) {
    const shares =
      close === "]" && item.length <= 16 && lines.at(-1)?.length + item.length < WIDTH && !lines.at(-1).includes("\n");
    lines.push(shares ? `${lines.pop()}, ${item}` : item);
  }
  return `${open}\n  ${lines.join(",\n").replaceAll("\n", "\n  ")}\n${close}`;
}

/**
 * @param {any} value
 * @param {number} depth how many more levels to open
 * @param {object[]} within the objects that hold it
 * @returns {string}
 */
function describe(value, depth, within) {
  if (typeof value !== "object" || value === null) return plain(value);
  if (within.includes(value)) return "[Circular]";
  if (value instanceof Error) return [String(value), ...framesOf(value)].join("\n");
  if (value instanceof RegExp) return String(value);
  if (value instanceof Date) return value.toJSON() ?? "Invalid Date";

  const name = Object.getPrototypeOf(value)?.constructor?.name ?? "[Object: null prototype]";
  if (depth < 0) return `[${name}]`;
  const inside = [...within, value];
  const show = (item) => describe(item, depth - 1, inside);
  if (value instanceof Map) {
    const pair = ([key, item]) => `${show(key)} => ${show(item)}`;
    return enclose(`${name}(${value.size}) {`, firstItems(value, value.size, pair), "}");
  }
  if (value instanceof Set) return enclose(`${name}(${value.size}) {`, firstItems(value, value.size, show), "}");
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView))) {
    const list = /** @type {any[]} */ (value);
    return enclose(name === "Array" ? "[" : `${name}(${list.length}) [`, firstItems(list, list.length, show), "]");
  }
  return enclose(name === "Object" ? "{" : `${name} {`, properties(value, show), "}");
}

/**
 * @param {any} value
 * @param {{ depth?: number | null }} [options]
 */
export function inspect(value, options) {
  const { depth = 2 } = options || {};
  return describe(value, depth ?? Infinity, []);
}

/** @param {any} value */
const unquoted = (value) => (typeof value === "string" ? value : inspect(value));

const DIRECTIVES = {
  s: unquoted,
  d: (value) => plain(typeof value === "bigint" ? value : Number(value)),
  i: (value) => plain(parseInt(value)),
  f: (value) => plain(parseFloat(value)),
  j: (value) => JSON.stringify(value),
  o: (value) => inspect(value, { depth: 4 }),
  O: inspect,
  c: () => "",
};

/**
 * What console.log prints.
 * @param {any[]} values
 */
export function format(...values) {
  if (values.length > 1 && typeof values[0] === "string" && values[0].includes("%")) {
    const filled = values.shift().replace(/%([sdifjoOc%])/g, (whole, letter) => {
      if (letter === "%") return "%";
      return values.length > 0 ? DIRECTIVES[letter](values.shift()) : whole;
    });
    values.unshift(filled);
  }
  return values.map(unquoted).join(" ");
}
