import { z } from 'zod';
import type { Endpoint } from './endpoint.ts';

export const THEMES = ['system', 'light', 'dark'] as const;
export const LANGUAGES = ['system', 'en', 'zh'] as const;

export const Appearance = z.object({ theme: z.enum(THEMES).optional(), language: z.enum(LANGUAGES).optional() });
export type Appearance = z.infer<typeof Appearance>;

export const getAppearance = {
  method: 'GET',
  path: '/appearance',
  summary: "The dashboard's theme and language, where the user has chosen them",
  response: Appearance,
} satisfies Endpoint;

export const putAppearance = {
  method: 'PUT',
  path: '/appearance',
  summary: 'Sets the theme and the language',
  body: Appearance,
  response: Appearance,
} satisfies Endpoint;
