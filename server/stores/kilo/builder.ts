import { createTwoFilesPatch } from 'diff';
import { objectIdOf } from '../../git/objects.ts';
import { builderOf } from '../opencode/builder.ts';

const shortIdOf = (text: string) => objectIdOf('blob', Buffer.from(text)).slice(0, 7);

export const kiloBuilder = builderOf({
  name: 'kilo',
  version: '7.7.9',
  patchOf(path, before, after) {
    const patch = createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, { context: 3 });
    const header = `diff --git a/${path} b/${path}\nindex ${shortIdOf(before)}..${shortIdOf(after)} 100644\n`;
    return (header + patch.slice(patch.indexOf('--- '))).trimEnd();
  },
});
