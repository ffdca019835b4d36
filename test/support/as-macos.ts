/** Under test/as-macos.sh, the code that runs inside the tests' own process takes macOS's branches too. */
if (process.env.IN_MACOS_FORM) Object.defineProperty(process, "platform", { value: "darwin" });
