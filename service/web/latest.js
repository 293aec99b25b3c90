// Work of which only the latest run matters, so that a slow answer never replaces a newer one.

/** Wrap `work(signal)`. Each call cancels the one before, and a failure is shown in `errorBox`. */
export function latest(errorBox, work) {
  let controller;
  return async () => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    errorBox.textContent = "";
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) errorBox.textContent = error.message;
    }
  };
}

export function onSubmit(form, work) {
  const run = latest(form.querySelector(".error"), work);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    run();
  });
}

export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}
