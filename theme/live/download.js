// Fetches Python's files once for the page, and says how far it has got.
// The build sets SIZES, the bytes in each, since a host that compresses them will not say.
const total = Object.values(SIZES).reduce((sum, size) => sum + size);
let files;
let report;

async function fetchAll(signal) {
  let received = 0;
  const count = (chunk, stream) => {
    received += chunk.length;
    report({ received, total });
    stream.enqueue(chunk);
  };
  const fetchOne = async (name) => {
    // Asking the host first keeps a stale package from meeting a new chapter.
    const reply = await fetch(new URL(name, import.meta.url), { cache: "no-cache", signal });
    if (!reply.ok) throw new Error(`${name} could not be fetched: ${reply.status}`);
    const counted = reply.body.pipeThrough(new TransformStream({ transform: count }));
    const headers = { "Content-Type": name.endsWith(".wasm") ? "application/wasm" : "" };
    return [name, await new Response(counted, { headers }).blob()];
  };
  return Object.fromEntries(await Promise.all(Object.keys(SIZES).map(fetchOne)));
}

export function download(listen) {
  report = listen;
  const attempt = new AbortController();
  files ??= fetchAll(attempt.signal).catch((error) => {
    attempt.abort();
    files = null; // the next click tries again
    throw error;
  });
  return files;
}
