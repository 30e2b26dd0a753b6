// Talks to the server that the page came from.

/** `status` is 0 if there was no reply. The other fields are those of the server's errors. */
export class ApiError extends Error {
  constructor(status, { message, param, pointer, warnings = [] }) {
    super(message);
    Object.assign(this, { status, param, pointer, warnings });
  }
}

let apiKey = "";

export const hasKey = () => apiKey !== "";

export function useKey(key) {
  apiKey = key;
}

/** `body` is JSON text. Throws ApiError, or the reason of `signal` if that aborts. */
async function send(path, body, signal) {
  if (/[^ -~]/.test(apiKey)) throw new ApiError(401, { message: "the key is not plain ASCII" });
  const headers = { "Content-Type": "application/json" };
  if (hasKey()) headers.Authorization = `Bearer ${apiKey}`;
  let response;
  try {
    response = await fetch(path, { method: body ? "POST" : "GET", headers, body, signal });
  } catch {
    signal?.throwIfAborted();
    throw new ApiError(0, { message: "the server cannot be reached" });
  }
  if (response.ok) return response;
  const reply = await response.json().catch(() => null); // A proxy's errors may not be JSON.
  signal?.throwIfAborted();
  throw new ApiError(response.status, reply?.error ?? { message: `the status is ${response.status}` });
}

export async function modelName() {
  return (await (await send("v1/models")).json()).data[0].id;
}

export async function check(body, signal) {
  return (await send("check", body, signal)).json();
}

/** Yields the choice of each chunk of a streamed chat request. */
export async function* streamChat(body, signal) {
  const response = await send("v1/chat/completions", body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    signal.throwIfAborted();
    if (done) throw new ApiError(0, { message: "the connection was lost" });
    const events = (unfinished + value).split("\n\n");
    unfinished = events.pop();
    for (const data of events.map((event) => event.slice("data: ".length))) {
      if (data === "[DONE]") return;
      const chunk = JSON.parse(data);
      if (chunk.error) throw new ApiError(response.status, chunk.error);
      yield* chunk.choices;
    }
  }
}
