// Unpack the page's modules, which are gzipped JSON from name to source, and run the entry.

async function load(entry, packed) {
  await new Promise((ready) => addEventListener("DOMContentLoaded", ready));
  try {
    const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
    const unzipped = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
    const imports = await new Response(unzipped).json();
    for (const [name, source] of Object.entries(imports)) {
      imports[name] =
        `data:text/javascript,${encodeURIComponent(`${source}\n//# sourceURL=${name}`)}`;
    }
    const map = { type: "importmap", text: JSON.stringify({ imports }) };
    document.head.append(Object.assign(document.createElement("script"), map));
    await import(entry);
  } catch (error) {
    document.querySelector("main").textContent =
      `This page could not start (${error.message}). It needs a browser from 2024 or later.`;
    throw error;
  }
}
