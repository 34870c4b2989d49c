// Jest tells arrays apart. The package `expect` holds its matchers.
import { expect } from "expect";
import { testMatchers } from "../support/matchers.mjs";

testMatchers(expect, ["toEqual", "toStrictEqual"], (error) => "matcherResult" in error);
