export const events: string[] = [];

document.body.innerHTML = `<button style="position: fixed; inset: 0; width: 100%; height: 100%; touch-action: none">`;
for (const type of ["keydown", "keyup"] as const) {
  addEventListener(type, (event) => events.push(`${type} ${event.code}`));
}
for (const type of ["touchstart", "touchmove", "touchend"] as const) {
  addEventListener(type, (event) => {
    const { identifier, clientX } = event.changedTouches[0];
    events.push(`${type} ${identifier} at ${clientX}, ${event.touches.length} down`);
  });
}
addEventListener("click", () => events.push("click"));
