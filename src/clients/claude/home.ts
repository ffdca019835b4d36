import { clientHome } from "../../lib/home.ts";

export const claudeHome = clientHome("CLAUDE_CONFIG_DIR", ".claude");
