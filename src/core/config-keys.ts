/**
 * The kinds of key that the config has. The user-wide hook also runs in untrusted clones, so only the user can set a
 * key, unless it is wrapped in `repositoryMaySet` or `repositoryMayLower`.
 */
import { type TBoolean, type TInteger, type TSchema, type TString, type TUnsafe, Type } from "@sinclair/typebox";

export function count(fallback: number, minimum: number, maximum: number, description: string): TInteger {
  return Type.Integer({ default: fallback, minimum, maximum, description });
}

export function line(options: { default?: string; description?: string } = {}): TString {
  return Type.String({ ...options, minLength: 1, maxLength: 1024 });
}

/** Declares a key that names an agent or a model. Models read the value, so its pattern allows no sentence. */
export function identifier(options: { default?: string; description?: string } = {}): TString {
  return Type.String({ ...options, maxLength: 200, pattern: "^\\w[\\w.:/@[\\]-]*$" });
}

export function flag(fallback: boolean, description: string): TBoolean {
  return Type.Boolean({ default: fallback, description });
}

export function oneOf<T extends string>(choices: readonly T[], fallback: T, description?: string): TUnsafe<T> {
  return Type.Unsafe<T>(Type.String({ enum: choices, default: fallback, description }));
}

/** Lets a repository set a key. Use it only if no value can spend the user's money, send text or move a file. */
export function repositoryMaySet<T extends TSchema>(key: T): T {
  return { ...key, "x-repository": "any" };
}

/** Lets a repository switch a key off, or choose a smaller number or an earlier choice than the user's. */
export function repositoryMayLower<T extends TSchema>(key: T): T {
  return { ...key, "x-repository": "lower" };
}
