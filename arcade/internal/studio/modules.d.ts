// The libraries that tools/editor bundles come without their types.
declare module "*.min.js";
