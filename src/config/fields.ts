/** The kinds of key that the config has. */
import { type TBoolean, type TInteger, type TString, type TUnsafe, Type } from "@sinclair/typebox";

export function count(fallback: number, minimum: number, maximum: number, description: string): TInteger {
  return Type.Integer({ default: fallback, minimum, maximum, description });
}

export function line(options: { default?: string; description?: string } = {}): TString {
  return Type.String({ ...options, minLength: 1, maxLength: 1024 });
}

export function flag(fallback: boolean, description: string): TBoolean {
  return Type.Boolean({ default: fallback, description });
}

export function oneOf<T extends string>(choices: readonly T[], fallback: T, description?: string): TUnsafe<T> {
  return Type.Unsafe<T>(Type.String({ enum: choices, default: fallback, description }));
}
