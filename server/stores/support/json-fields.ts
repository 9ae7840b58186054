// Rows are read with these and not with schemas: a scan meets millions, and any field may be missing or of a new type.

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const stringOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export const timeOf = (value: unknown): number => (typeof value === 'string' && Date.parse(value)) || 0;

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const blocksOf = (row: Fields): Fields[] => listOf(fieldsOf(row.message).content).filter(isFields);
