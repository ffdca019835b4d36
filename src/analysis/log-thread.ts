/** What the program runs on the threads that help to read logs. */
import { serveSnapshots } from "../ledger/history/parallel.ts";
import { loadReaders } from "./ledger.ts";

Bun.unsafe.setJITPolicy(1);
loadReaders().then(serveSnapshots);
