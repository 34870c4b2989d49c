// A static file server on localhost, for pages under test.
import { once } from "node:events";
import { createServer } from "node:http";
import sirv from "sirv";

/** Serves `folder`. `pages` maps further paths to HTML. */
export async function serve(folder, { pages = {} } = {}) {
  const files = sirv(folder, { dev: true });
  const server = createServer((request, response) => {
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
