/**
 * The kinds of key that the config has. The user-wide hook meets every clone, so a key is the user's alone unless it
 * is wrapped in `repositoryMaySet` or `repositoryMayLower`.
 */
import { type TBoolean, type TInteger, type TSchema, type TString, type TUnsafe, Type } from "@sinclair/typebox";

export function count(fallback: number, minimum: number, maximum: number, description: string): TInteger {
  return Type.Integer({ default: fallback, minimum, maximum, description });
}

export function line(options: { default?: string; description?: string } = {}): TString {
  return Type.String({ ...options, minLength: 1, maxLength: 1024 });
}

/** The name of an agent or a model. It reaches models and agent files, so it has no room for a sentence. */
export function identifier(options: { default?: string; description?: string } = {}): TString {
  return Type.String({ ...options, maxLength: 200, pattern: "^\\w[\\w.:/@[\\]-]*$" });
}

export function flag(fallback: boolean, description: string): TBoolean {
  return Type.Boolean({ default: fallback, description });
}

export function oneOf<T extends string>(choices: readonly T[], fallback: T, description?: string): TUnsafe<T> {
  return Type.Unsafe<T>(Type.String({ enum: choices, default: fallback, description }));
}

/** For a key of which no value can spend the user's money, send text or move a file. */
export function repositoryMaySet<T extends TSchema>(key: T): T {
  return { ...key, "x-repository": "any" };
}

/** A repository can switch it off, or choose a smaller number or an earlier choice than the user's. */
export function repositoryMayLower<T extends TSchema>(key: T): T {
  return { ...key, "x-repository": "lower" };
}
