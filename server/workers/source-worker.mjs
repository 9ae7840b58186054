// Node 20 cannot load a TypeScript worker by itself. Runs from source come through here; the built product does not.
import { register } from 'tsx/esm/api';

register();
export default (await import('./worker.ts')).default;
