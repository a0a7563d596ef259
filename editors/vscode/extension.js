// @ts-check
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = () => {
  const settings = workspace.getConfiguration("gpss");
  const server = { command: settings.get("command", "gpss"), args: ["lsp", ...settings.get("arguments", [])] };
  client = new LanguageClient("gpss", "GPSS", server, { documentSelector: [{ language: "gpss" }] });
  return client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
