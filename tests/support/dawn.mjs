// WebGPU in Node, from the npm package `webgpu`, on a software driver where the system has none of its own.
import { findSwiftShader } from "../../scripts/lib/vulkan.mjs";

/**
 * Has Dawn clear workgroup memory with a loop of its own, as webdriver.json does in Chromium. SwiftShader would
 * compile a store for each word, and run them all once for every four invocations.
 */
export const DAWN_FLAGS = ["disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension"];

export async function loadDawn() {
  if (process.platform === "linux" && findSwiftShader()) process.env.VK_ICD_FILENAMES = findSwiftShader();
  // Vulkan's loader complains if this is not set.
  process.env.XDG_RUNTIME_DIR ??= (await import("node:os")).tmpdir();
  return import("webgpu");
}
