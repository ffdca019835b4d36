import { clientHome } from "../../lib/home.ts";

export const copilotHome = clientHome("COPILOT_HOME", ".copilot");
