// Parses lines of Python to trees, by precedence climbing.
import { refuse } from "./places.js";
import { type Token, tokenize } from "./tokens.js";

/**
 * Its kind is "name", "constant", "tuple", "list", "slice", "star", "keyword", "attribute", "subscript",
 * "call", "operator", "and", "or", "not", "=" or "update". The value is a name, a constant or an operator.
 */
export interface Syntax extends Token {
  parts: Syntax[];
}

/** The operators between operands, from the loosest to the tightest. */
const LEVELS = ["or", "and", "", "< <= > >= == !=", "|", "^", "&", "<< >>", "+ -", "* / // % @", "", "**"].map((level) => level.split(" "));
const NOT = 2;
const COMPARISON = 3;
const SIGN = 10;
const UPDATE = /^(\*\*|\/\/|<<|>>|[-+*/%@&|^])=$/;
const ENDS = ["", "\n", ";", ")", "]", "=", ",", ":"];
const MOST_NESTING = 200;

/** The statements of a text. */
export function parse(text: string): Syntax[] {
  const tokens = tokenize(text);
  let position = 0;
  let [token] = tokens;
  let nesting = 0;

  const node = (kind: string, { at }: Token, parts: Syntax[], value?: Token["value"]): Syntax => ({ kind, at, parts, value });
  const isAtEnd = (): boolean => ENDS.includes(token.kind);

  function advance(): Token {
    token = tokens[++position];
    return tokens[position - 1];
  }

  const accept = (kind: string): Token | undefined => (token.kind === kind ? advance() : undefined);

  function unexpected(): never {
    refuse(text, token.at, token.kind.trim() ? "invalid syntax" : "the line is incomplete");
  }

  const expect = (kind: string): Token => accept(kind) ?? unexpected();

  /** Items between commas, up to a bracket that closes them. */
  function itemsUntil(close: string, item: () => Syntax): Syntax[] {
    const items = [];
    while (token.kind !== close && items.push(item()) && accept(","));
    expect(close);
    return items;
  }

  /** One item, or a tuple if a comma follows it. */
  function itemOrTuple(item: () => Syntax): Syntax {
    const [first, items] = [token, [item()]];
    const isTuple = token.kind === ",";
    while (accept(",") && (token.kind === ":" || !isAtEnd())) items.push(item());
    return isTuple ? node("tuple", first, items) : items[0];
  }

  function starred(): Syntax {
    return token.kind === "*" ? node("star", advance(), [expression(COMPARISON + 1)]) : expression();
  }

  function argument(): Syntax {
    if (token.kind !== "name" || tokens[position + 1].kind !== "=") return starred();
    const name = advance();
    advance();
    return node("keyword", name, [expression()], name.value);
  }

  function key(): Syntax {
    const first = token;
    const bound = (): Syntax => (isAtEnd() ? node("constant", token, [], null) : expression());
    const parts = [token.kind === ":" ? bound() : starred()];
    while (parts.length < 3 && accept(":")) parts.push(bound());
    return parts.length > 1 ? node("slice", first, parts) : parts[0];
  }

  function atom(): Syntax {
    const first = token;
    if (accept("name") || accept("constant")) return node(first.kind, first, [], first.value);
    if (accept("[")) return node("list", first, itemsUntil("]", starred));
    expect("(");
    const inner = token.kind === ")" ? node("tuple", first, []) : itemOrTuple(starred);
    expect(")");
    return inner;
  }

  function primary(): Syntax {
    for (let left = atom(); ; ) {
      const first = token;
      if (accept(".")) {
        left = node("attribute", token, [left], expect("name").value);
      } else if (accept("(")) {
        left = node("call", left, [left, ...itemsUntil(")", argument)]);
      } else if (accept("[")) {
        left = node("subscript", first, [left, itemOrTuple(key)]);
        expect("]");
      } else {
        return left;
      }
    }
  }

  function prefixed(least: number): Syntax {
    const first = token;
    if (least <= NOT && accept("not")) return node("not", first, [expression(NOT)]);
    return accept("-") || accept("+") || accept("~") ? node("operator", first, [expression(SIGN)], `${first.kind}x`) : primary();
  }

  /** An expression whose operators are at least this tight. */
  function expression(least = 0): Syntax {
    if (++nesting > MOST_NESTING) refuse(text, token.at, `nested more than ${MOST_NESTING} deep`);
    let left = prefixed(least);
    // In `a < b < c`, both comparisons have the one node of `b`.
    let compared: Syntax | undefined;
    for (let level; token.kind && (level = LEVELS.findIndex((kinds) => kinds.includes(token.kind))) >= least; ) {
      const operator = advance();
      const right = expression(level > SIGN ? SIGN : level + 1);
      const apply = (first: Syntax): Syntax => node("operator", operator, [first, right], operator.kind);
      if (level < NOT) left = node(operator.kind, operator, [left, right]);
      else left = compared ? node("and", operator, [left, apply(compared)]) : apply(left);
      compared = level === COMPARISON ? right : undefined;
    }
    nesting--;
    return left;
  }

  function statement(): Syntax {
    const parts = [itemOrTuple(starred)];
    const operator = token;
    if (UPDATE.test(operator.kind)) return node("update", advance(), [parts[0], itemOrTuple(starred)], operator.kind.slice(0, -1));
    while (accept("=")) parts.push(itemOrTuple(starred));
    return parts.length > 1 ? node("=", operator, parts) : parts[0];
  }

  const statements = [];
  while (token.kind) {
    if (accept("\n")) continue;
    statements.push(statement());
    if (token.kind && !accept(";")) expect("\n");
  }
  return statements;
}
