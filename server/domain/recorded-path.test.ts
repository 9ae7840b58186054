import { describe, expect, it } from 'vitest';
import { displayPathOf, isNativePath, mapPath, relativeInside } from './recorded-path.ts';
import { commandIn } from './resume-command.ts';

describe('recorded paths', () => {
  it.each([
    ['/work/shop', '/work/shop/src/a.ts', 'src/a.ts'],
    ['/work/shop', '/work/shop/..config', '..config'],
    ['/work/shop', '/work/shopping/a.ts', null],
    ['/work/shop', '/work/shop/../a.ts', null],
    ['/Users/dev/shop', '/Users/dev/Shop/a.ts', null],
    ['/work/shop', '/work/shop/a\\b.ts', 'a\\b.ts'],
    ['C:\\Users\\dev\\shop', 'c:\\users\\DEV\\Shop\\src\\A.ts', 'src/A.ts'],
    ['C:\\shop', 'C:/shop/src/a.ts', 'src/a.ts'],
    ['C:\\shop', 'D:\\shop\\a.ts', null],
    ['\\\\wsl$\\Ubuntu\\shop', '\\\\wsl$\\Ubuntu\\shop\\a.ts', 'a.ts'],
    ['C:\\shop', '/shop/a.ts', null],
  ])('inside %s, %s is %s', (folder, path, relative) => {
    expect(relativeInside(folder, path)).toBe(relative);
    expect(displayPathOf(folder, path)).toBe(relative ?? path);
  });

  it.each([
    ['C:\\shop\\a.ts', ['win32']],
    ['\\\\server\\share\\a.ts', ['win32']],
    ['/Users/dev/a.ts', ['linux', 'darwin']],
    ['a.ts', []],
  ])('%s can be opened on %j', (path, platforms) => {
    expect(['linux', 'darwin', 'win32'].filter((platform) => isNativePath(path, platform))).toEqual(platforms);
  });

  it('maps by the longest matching start, across systems', () => {
    const pathMap = [
      { from: 'C:\\', to: '/mnt/c' },
      { from: 'C:\\Users\\dev', to: '/home/dev' },
      { from: '/home/dev', to: '\\\\wsl$\\Ubuntu\\home\\dev' },
    ];
    expect(
      ['c:\\users\\dev\\销售\\a.ts', 'C:\\Users\\devon\\a.ts', '/home/dev/a/b.ts', 'D:\\a.ts'].map((path) =>
        mapPath(pathMap, path),
      ),
    ).toEqual(['/home/dev/销售/a.ts', '/mnt/c/Users/devon/a.ts', '\\\\wsl$\\Ubuntu\\home\\dev\\a\\b.ts', 'D:\\a.ts']);
  });

  it("quotes a resume command for the workspace's own shell", () => {
    expect(commandIn('/work/$(a) b', ['agent', '--resume', 'x'])).toBe("cd '/work/$(a) b' && agent --resume x");
    expect(commandIn("C:\\it's $a", ['agent', 'x y'])).toBe("Set-Location -LiteralPath 'C:\\it''s $a'; agent 'x y'");
  });
});
