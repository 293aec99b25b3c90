// Calls to the server. Paths are relative, so that a proxy may put the page under a prefix.

const KEY = "passeur-key"; // forgotten when the tab closes

const savedKey = () => sessionStorage.getItem(KEY) ?? "";
export const saveKey = (key) => sessionStorage.setItem(KEY, key);

export async function get(path, signal) {
  return (await send(path, { signal })).json();
}

/** `body` is a FormData, or anything that JSON can hold. */
export async function post(path, body, signal) {
  return (await send(path, posting(body, signal))).json();
}

/** The JSON lines of an answer, in batches as they arrive. */
export async function* stream(path, body, signal) {
  const response = await send(path, posting(body, signal));
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    const parts = lines.map((line) => JSON.parse(line));
    const failure = parts.find((part) => part.error);
    if (failure) throw new Error(failure.error.message);
    if (parts.length) yield parts;
  }
}

function posting(body, signal) {
  if (body instanceof FormData) return { method: "POST", body, signal };
  return { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" }, signal };
}

async function send(path, options) {
  const headers = new Headers(options.headers);
  if (savedKey()) headers.set("Authorization", `Bearer ${savedKey()}`);
  const response = await fetch(path, { ...options, headers }).catch((cause) => {
    throw new Error("The server cannot be reached.", { cause });
  });
  if (response.ok) return response;
  if (response.status === 401) {
    throw new Error(savedKey() ? "The server does not know this API key." : "This server needs an API key.");
  }
  const answer = await response.json().catch(() => ({})); // a proxy's errors are not JSON
  throw new Error(answer.error?.message ?? `The server answered with status ${response.status}.`);
}
