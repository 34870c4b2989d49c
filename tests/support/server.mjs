// A static file server on localhost, for pages under test.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import sirv from "sirv";

/** The headers that make a page cross-origin isolated. */
export const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

/**
 * Serves `folder`, with `headers` on each response. `pages` maps further paths to HTML, and `answer`
 * turns the JSON of a POST into that of its response.
 */
export async function serve(folder, { pages = {}, headers = {}, answer } = {}) {
  const files = sirv(folder, { dev: true });
  const server = createServer(async (request, response) => {
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    if (answer && request.method === "POST") {
      return response.end(JSON.stringify(await answer(await json(request))));
    }
    if (!Object.hasOwn(pages, request.url)) return files(request, response);
    response.setHeader("Content-Type", "text/html; charset=utf-8");
    response.end(pages[request.url]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    async close() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}
