import { fileURLToPath } from "node:url";
import HtmlWebpackPlugin from "html-webpack-plugin";

const inCheckout = (path) => fileURLToPath(new URL(path, import.meta.url));

export default {
  mode: "production",
  context: inCheckout("www"),
  entry: "./main.js",
  output: { path: inCheckout("dist"), filename: "[name].[contenthash].js", clean: true },
  experiments: { css: true },
  module: { rules: [{ test: /\.svg$/, type: "asset/resource" }] },
  plugins: [new HtmlWebpackPlugin({ template: "index.html" })],
  devtool: false,
  // `npm test` holds the download to its own limit.
  performance: false,
  stats: "minimal",
  devServer: { host: "localhost", static: false, hot: false },
};
