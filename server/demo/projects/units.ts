import { DAYS, type SampleProject } from '../story.ts';

export const units: SampleProject = {
  folder: 'units',
  isProtected: true,
  files: {
    'index.js': "export { toMiles } from './lib/length.js'\nexport { toPounds } from './lib/weight.js'\n",
    'lib/length.js': 'export const toMiles = (km) => km / 1.609\n',
    'lib/weight.js': 'export const toPounds = (kg) => kg * 2.2046\n',
    'lib/unused.js': 'export const toFurlongs = (km) => km * 4.971\n',
  },
  sessions: [
    {
      title: 'Exact factors',
      store: 'claude-code',
      hoursAgo: 40 * DAYS,
      deleted: true,
      turns: [{ prompt: 'Use the exact length of a mile', changes: { 'lib/length.js': [['1.609', '1.609344']] } }],
    },
    {
      title: 'Tidy the converters',
      store: 'claude-code',
      hoursAgo: 3 * DAYS,
      turns: [
        {
          prompt: 'Remove what nothing imports, and format the rest',
          commands: ['npx knip --fix --allow-remove-files', 'npx prettier --write .'],
          byShell: {
            'lib/unused.js': null,
            'index.js': [
              ["length.js'", "length.js';"],
              ["weight.js'", "weight.js';"],
            ],
            'lib/length.js': [['344', '344;']],
            'lib/weight.js': [['2046', '2046;']],
          },
        },
      ],
    },
  ],
};
