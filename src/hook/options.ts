/** What the command line tells the hook. */
export interface HookOptions {
  platform: string;
  config: string | undefined;
}
