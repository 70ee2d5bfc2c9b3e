// Runs one piece of code at a time in the worker, and tells its owner what happens.
// A run's last message has an `ending`: "done", "stopped" or "failed".
import { download } from "./download.js";

let worker;
let listener;

function tell(message) {
  const listen = listener;
  if (message.ending) listener = null;
  // Without special headers from the host, nothing less can interrupt Python.
  if (message.ending && message.ending !== "done") {
    worker?.terminate();
    worker = null;
  }
  listen?.(message);
}

export function stop() {
  if (listener) tell({ ending: "stopped" });
}

export async function run(request, listen) {
  stop();
  listener = listen;
  const relay = (message) => listener === listen && tell(message);
  try {
    const files = await download(relay);
    if (listener !== listen) return;
    worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }) => relay(data);
    worker.onerror = () => relay({ ending: "failed", reason: "its worker did not start" });
    worker.postMessage({ files, request });
  } catch (error) {
    relay({ ending: "failed", reason: error.message });
  }
}
