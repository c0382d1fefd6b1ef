/**
 * Lets a pointer drag, pinch and scroll the camera. The page keeps its own
 * scrolling until the user has clicked the viewer, or holds Ctrl.
 * @param {import("./stage.js").Stage} stage
 * @param {HTMLElement} root
 */
export function addGestures(stage, root) {
  const canvas = stage.element;
  /** @type {Map<number, PointerEvent>} */
  const pointers = new Map();
  /** @type {(a: PointerEvent, b: PointerEvent) => number} */
  const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (other) stage.zoomBy(apart(event, other) / apart(before, other), other);
    else stage.pan(event.clientX - before.clientX, event.clientY - before.clientY);
  });
  canvas.addEventListener("dblclick", (event) => stage.zoomBy(2, event));
  canvas.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !(document.hasFocus() && root.matches(":focus-within"))) return;
      event.preventDefault();
      stage.zoomBy(Math.exp(-Math.sign(event.deltaY) * Math.min(Math.abs(event.deltaY), 30) * 0.008), event);
    },
    { passive: false },
  );
}
