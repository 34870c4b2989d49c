// Turns a page of the manual into HTML, and into the plain text that the search reads.
import { classHighlighter, highlightCode } from "@lezer/highlight";
import { parser } from "@lezer/javascript";
import MarkdownIt from "markdown-it";
import { programHash } from "../../../www/playground/link.js";

const markdown = new MarkdownIt();
export const { escapeHtml } = markdown.utils;

function highlighted(code) {
  let html = "";
  const put = (text, classes) => (html += classes ? `<span class="${classes}">${escapeHtml(text)}</span>` : escapeHtml(text));
  highlightCode(code, parser.parse(code), classHighlighter, put, () => put("\n"));
  return html;
}

/** The playground is a worker, which has no document and no package but ndweb. */
const suitsPlayground = (code) => !/\bdocument\.|^import .* from "(?!ndweb(\/polynomial)?")/m.test(code);

/** `home` is the address of the page that holds the playground. */
export function codeBlock(code, language, home) {
  const isScript = language === "js";
  const link = isScript && suitsPlayground(code) ? `<a href="${home}${programHash(code)}">Open in the playground</a>` : "";
  return `<div class="example"><pre tabindex="0"><code>${isScript ? highlighted(code) : escapeHtml(code)}</code></pre>${link}</div>\n`;
}

Object.assign(markdown.renderer.rules, {
  fence: (tokens, at) => codeBlock(tokens[at].content, tokens[at].info, "../index.html"),
  table_open: () => '<div class="table" tabindex="0"><table>\n',
  table_close: () => "</table></div>\n",
});

function plainText({ children }) {
  return children.map(({ type, content }) => (type === "softbreak" ? " " : content)).join("");
}

/** Gives each heading the id that GitHub does, so that the manual's own links hold. */
function sectionsOf(tokens) {
  const [sections, counts] = [[], new Map()];
  tokens.forEach((token, at) => {
    const section = sections.at(-1);
    if (token.type === "heading_open") {
      const title = plainText(tokens[at + 1]);
      const slug = title.toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, "").replaceAll(" ", "-");
      const earlier = counts.get(slug) ?? 0;
      counts.set(slug, earlier + 1);
      token.attrSet("id", earlier ? `${slug}-${earlier}` : slug);
      sections.push({ id: token.attrGet("id"), level: Number(token.tag[1]), title, text: "", rows: [] });
    } else if (token.type === "tr_open" && tokens[at + 1].type === "td_open") {
      section.rows.push({ token, cells: [] });
    } else if (token.type === "inline" && section && tokens[at - 1].type !== "heading_open") {
      section.text += `${plainText(token)} `;
      if (tokens[at - 1].type === "td_open") section.rows.at(-1).cells.push(plainText(token));
    }
  });
  return sections;
}

/** A link that `addressOf` cannot place on the site becomes its text. */
function redirectLinks({ children }, addressOf) {
  children.forEach((token, at) => {
    const name = { link_open: "href", image: "src" }[token.type];
    if (!name) return;
    const address = addressOf(token.attrGet(name));
    if (address) token.attrSet(name, address);
    else token.hidden = children.slice(at).find(({ type }) => type === "link_close").hidden = true;
  });
}

/** Gives the page's `sections`, whose rows' tokens may be given ids, and a function that renders it. */
export function parsePage(text, addressOf) {
  const tokens = markdown.parse(text.replace(/^<!--.*-->$/gm, ""), {});
  for (const token of tokens) if (token.type === "inline") redirectLinks(token, addressOf);
  return { sections: sectionsOf(tokens), render: () => markdown.renderer.render(tokens, markdown.options, {}) };
}
