/**
 * Runs a step again and again until the signal is aborted: never two at once, and not while the
 * page is hidden. The step handles its own errors.
 * @param {number} millis @param {AbortSignal} signal @param {() => unknown} step
 */
export async function every(millis, signal, step) {
  while (!signal.aborted) {
    const pause = new Promise((resolve) => setTimeout(resolve, millis));
    if (!document.hidden) await step();
    await pause;
  }
}
