// Node's path and url, for a working folder that is "/".

/** @param {string} name */
function normalize(name) {
  const parts = [];
  for (const part of name.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return (name.startsWith("/") ? "/" : "") + parts.join("/") || ".";
}

export const path = {
  sep: "/",
  normalize,
  /** @param {string} name */
  isAbsolute: (name) => name.startsWith("/"),
  /** @param {string[]} parts */
  join: (...parts) => normalize(parts.filter(Boolean).join("/")),
  /** @param {string[]} parts */
  resolve: (...parts) =>
    normalize(parts.reduce((whole, part) => (part.startsWith("/") ? part : `${whole}/${part}`), "/")),
  /** @param {string} name */
  dirname: (name) => name.replace(/[^/]*\/*$/, "").replace(/(.)\/+$/, "$1") || ".",
  /** @param {string} name */
  extname: (name) => /[^/](\.[^./]*)$/.exec(name)?.[1] ?? "",
  /** @param {string} name */
  basename(name, suffix = "") {
    const base = /([^/]*)\/*$/.exec(name)[1];
    return base.endsWith(suffix) ? base.slice(0, base.length - suffix.length) : base;
  },
};

/** Only for files, as in new URL("book.txt", import.meta.url). */
export class URL {
  /**
   * @param {string} name
   * @param {string | URL} [base]
   */
  constructor(name, base = "") {
    const [own, from] = [name, base].map((part) => String(part).replace(/^file:\/\//, ""));
    if (/^\w+:/.test(own)) throw new TypeError(`a bot has no network, so it cannot use ${name}`);
    this.pathname = path.resolve(from.replace(/[^/]*$/, ""), own) + (/[^./]\/$/.test(own) ? "/" : "");
    this.href = `file://${this.pathname}`;
  }

  toString() {
    return this.href;
  }
}

export const url = {
  URL,
  /** @param {string | URL} address */
  fileURLToPath: (address) => new URL(String(address)).pathname,
  /** @param {string} name */
  pathToFileURL: (name) => new URL(name),
};
