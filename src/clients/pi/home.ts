import { clientHome } from "../../lib/home.ts";

export const piHome = clientHome("PI_CODING_AGENT_DIR", ".pi/agent");
