// The public types of composites, which follow from their definitions.

/** What a composite that needs values is. It yields its reads, each told whether it must not wait. */
export type Steps<Result> = Generator<(isSync: boolean) => unknown, Result, unknown>;

export type Definitions = Record<string, readonly [parameters: string, body: (...values: never[]) => unknown]>;

type Words<Text> = Text extends `${infer First} ${infer Rest}` ? [First, ...Words<Rest>] : [Text];

/** The parameters as a trailing object. */
type Named<Names, Types> = [Names, Types] extends [[infer Name extends string, ...infer Later], [infer Type, ...infer Others]]
  ? (Name extends `!${string}` ? unknown : { [Key in Name extends `*${infer Bare}` ? Bare : Name]?: Type }) & Named<Later, Others>
  : unknown;

/** Each list of some arguments by position, and the others by name. */
type Mixed<Names, Types, Before extends unknown[] = []> = [Names, Types] extends [[infer Name, ...infer Later], [infer Type, ...infer Others]]
  ? [...Before, options: Named<Names, Types>] | (Name extends `*${string}` ? never : Mixed<Later, Others, [...Before, Type]>)
  : never;

/** It has one signature, since at a call of overloads an editor would not show the definition's comment. */
export interface Composite<Names, Types extends unknown[], Result> {
  (...values: Types | Mixed<Words<Names>, Required<Types>>): Result;
}

export interface SyncTwin<Names, Types extends unknown[], Result> {
  /** As the function of this name without `Sync`, but at once, so the values must be on the host. */
  (...values: Types | Mixed<Words<Names>, Required<Types>>): Result;
}

type Public<Definition, IsSync> = Definition extends readonly [infer Names, (...values: infer Types) => infer Result]
  ? IsSync extends true
    ? SyncTwin<Names, Types, Result extends Steps<infer Value> ? Value : never>
    : Composite<Names, Types, Result extends Steps<infer Value> ? Promise<Value> : Result>
  : never;

export type Composites<Defined extends Definitions> = { [Name in keyof Defined]: Public<Defined[Name], false> } & {
  [Name in keyof Defined & string as ReturnType<Defined[Name][1]> extends Steps<unknown> ? `${Name}Sync` : never]: Public<Defined[Name], true>;
};
