import { ringPng } from '../sample-files.ts';
import { DAYS, type SampleProject } from '../story.ts';

export const blog: SampleProject = {
  folder: 'blog',
  files: {
    'index.html':
      '<!doctype html>\n<html lang="en">\n  <head>\n    <title>Field notes</title>\n    <link rel="stylesheet" href="style.css" />\n  </head>\n  <body>\n    <h1>Field notes</h1>\n    <main id="posts"></main>\n  </body>\n</html>\n',
    'style.css':
      'body {\n  margin: 0 auto;\n  max-width: 40rem;\n  color: #222;\n  background: #fff;\n}\n\nh1 {\n  font-size: 2rem;\n}\n',
  },
  sessions: [
    {
      title: 'RSS feed',
      store: 'claude-code',
      hoursAgo: 33 * DAYS,
      turns: [
        {
          prompt: 'Add an RSS feed and link it from the home page',
          changes: {
            'feed.xml':
              '<?xml version="1.0"?>\n<rss version="2.0">\n  <channel>\n    <title>Field notes</title>\n  </channel>\n</rss>\n',
            'index.html': [
              ['  </head>', '    <link rel="alternate" type="application/rss+xml" href="feed.xml" />\n  </head>'],
            ],
          },
        },
      ],
    },
    {
      title: 'Dark mode',
      store: 'dsh-rewind',
      hoursAgo: 10 * DAYS,
      turns: [
        {
          prompt: "Follow the reader's dark mode setting",
          changes: {
            'style.css': [
              ['body {', ':root {\n  color-scheme: light dark;\n}\n\nbody {'],
              ['#222', 'light-dark(#222, #ddd)'],
              ['#fff', 'light-dark(#fff, #161616)'],
            ],
          },
        },
        {
          prompt: 'Scale the heading with the window',
          changes: { 'style.css': [['2rem', 'clamp(1.5rem, 5vw, 2.5rem)']] },
        },
      ],
    },
    {
      title: '首页加上中文简介',
      store: 'gemini-cli',
      hoursAgo: 5 * DAYS,
      turns: [
        {
          prompt: '在标题下面加一句中文简介',
          changes: { 'index.html': [['</h1>\n', '</h1>\n    <p lang="zh">写代码和走山路时记下的一些事。</p>\n']] },
        },
        { prompt: '简介的字再淡一点', changes: { 'style.css': [['h1 {', 'h1 + p {\n  opacity: 0.7;\n}\n\nh1 {']] } },
      ],
    },
    {
      title: 'Say who writes the site',
      store: 'kilo',
      hoursAgo: 5 * DAYS,
      turns: [{ prompt: 'Add a humans.txt', changes: { 'humans.txt': 'Written and built by one person.\n' } }],
    },
    {
      title: 'Keep drafts out of search engines',
      store: 'cline',
      hoursAgo: 4 * DAYS,
      turns: [
        {
          prompt: 'Add a robots.txt that hides the drafts',
          changes: { 'robots.txt': 'User-agent: *\nDisallow: /drafts/\n' },
        },
        {
          prompt: 'Hide the previews too',
          changes: { 'robots.txt': [['/drafts/\n', '/drafts/\nDisallow: /preview/\n']] },
        },
      ],
    },
    {
      title: 'New logo',
      store: 'dsh-dock',
      hoursAgo: 2 * DAYS,
      turns: [
        {
          prompt: 'Draw a simple ring logo and put it in the header',
          changes: {
            'logo.png': ringPng([100, 116, 139], 6),
            'index.html': [['    <h1>', '    <img src="logo.png" alt="" width="48" />\n    <h1>']],
          },
        },
        { prompt: 'Make it bolder, and teal', changes: { 'logo.png': ringPng([13, 148, 136], 14) } },
      ],
    },
    {
      title: 'Deploy the site',
      store: 'claude-code',
      hoursAgo: 7,
      turns: [
        { prompt: 'Build and deploy', commands: ['npx prettier --write .', 'rsync -az ./ web.example:/srv/blog'] },
        { prompt: 'Is it live?', commands: ['curl -sI https://blog.example'] },
      ],
    },
  ],
};
