// Vitest tells arrays apart, by Jest's matchers and by Chai's.
import { JestChaiExpect, chai } from "@vitest/expect";
import { testMatchers } from "../support/matchers.mjs";

chai.use(JestChaiExpect);
testMatchers(chai.expect, ["toEqual", "toStrictEqual", "eql"], chai.AssertionError);
