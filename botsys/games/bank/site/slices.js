// Long work in short slices, between which the page draws and answers.

const SLICE = 10;

/** A timer would wait 4 milliseconds, and in a hidden tab a second or more. */
const nextTask = () =>
  new Promise((wake) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => wake(port1.close());
    port2.postMessage(null);
  });

/** Call `step` with each number from 0 up to `times`, or until `signal` aborts. */
export async function repeat(step, times, signal) {
  let done = 0;
  while (done < times && !signal?.aborted) {
    const pause = performance.now() + SLICE;
    do step(done++);
    while (done < times && performance.now() < pause);
    await nextTask();
  }
}
