// Holds Python, away from the page, so that ending this worker ends an endless loop.

async function start(files) {
  // Pyodide would fetch these itself, and trust the host to label them correctly.
  const ordinary = fetch;
  globalThis.fetch = async (address, options) => {
    const file = files[String(address).split("/").pop()];
    return file ? new Response(file) : ordinary(address, options);
  };
  const beside = (name) => new URL(name, import.meta.url).href;
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all([
    import(beside("pyodide.js")),
    import(beside("pyodide.asm.js")),
  ]);
  const pyodide = await loadPyodide({ indexURL: beside("."), createPyodideModule });
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const name of ["numpy.zip", "sparsepc.zip"]) {
    pyodide.unpackArchive(await files[name].arrayBuffer(), "zip", { extractDir });
  }
  pyodide.runPython("import numpy.random");
  return pyodide.pyimport("runner");
}

let runner;

onmessage = async ({ data: { files, request } }) => {
  try {
    runner ??= await start(files);
    postMessage({ started: true });
    runner.run(request, (message) => postMessage(JSON.parse(message)));
    postMessage({ ending: "done" });
  } catch (error) {
    postMessage({ ending: "failed", reason: error.message });
  }
};
