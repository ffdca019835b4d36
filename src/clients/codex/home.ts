import { clientHome } from "../../lib/home.ts";

export const codexHome = clientHome("CODEX_HOME", ".codex");
