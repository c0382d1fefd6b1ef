// The modules that the bundler supplies.

declare module "rung/built" {
  export const engine: { game: string; engine_digest: string; component: string };
  export const workerScript: string;
}

declare module "rung/drawing" {
  const create: (first: import("rung/viewer").Frame) => import("rung/viewer").Drawing;
  export default create;
}

declare module "*.css" {
  const text: string;
  export default text;
}
