export { effectsOf } from '../../domain/effects/effects.ts';
