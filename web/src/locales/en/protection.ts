export const protection = {
  title: 'Protected workspaces',
  hint: 'Rewindow records every turn there whole, and keeps it after the agent’s own cleanup.',
  protected: 'Protected',
  protectedAt: 'Protected, last recorded {{time}}',
  notProtected: 'Not protected',
  recordedAt: 'Last recorded {{time}}',
  notYetRecorded: 'Recorded from its next turn on',
  onlyPinned: 'Its turns are pinned while Rewindow runs. Protect it to record them whole.',
  advice: 'Protect this workspace, and later turns are recorded whole.',
  kept: 'Kept by Rewindow',
  keptHint: 'The agent has dropped this session. It is read from Rewindow’s own copy.',
  all: { title: 'Every git project', hint: 'Any repository in which an agent works, new ones too' },
  offer: {
    text: 'Agents do not record what their shell changes, and drop the rest after a month. Rewindow can record and keep it all.',
    action_one: 'Protect this workspace',
    action_other: 'Protect {{count, number}} workspaces',
    dismiss: 'Dismiss the offer',
  },
  actions: {
    protect: 'Protect',
    unprotect: 'Stop protecting',
    protectAll: 'Protect all',
    stop: 'Stop',
    stopAll: 'Stop all',
    stopPinning: 'Stop pinning',
    change: 'Change',
    repair: 'Protect again',
    details: 'Details',
    showAll: 'Show all {{total, number}}',
  },
  dialog: {
    titles: { protect: 'Protect', unprotect: 'Stop protecting' },
    what: {
      protect:
        'A snapshot is taken at the start and end of each turn, even when Rewindow is not running. It is kept with the conversation in Rewindow’s data folder. Nothing is written in the workspace.',
      unprotect: 'No more turns are recorded. What was recorded stays, until you clean those sessions in Storage.',
    },
    looking: 'Counting files…',
    leftOut: {
      ignored: 'Left out, ignored:',
      sensitive: 'Left out, secrets by name:',
      'too-large': 'Left out, over {{size}} MiB:',
      unreadable: 'Left out, unreadable:',
    },
    more: 'and {{total, number}} more',
    include: 'Also record',
    includeHint:
      'Ignored files and secrets, as patterns with commas between. A conversation holds whatever the agent read, secrets too.',
    hook: { protect: '{{agent}} runs a hook, set in {{file}}', unprotect: 'The hook of {{agent}} leaves {{file}}' },
  },
  done: {
    protect: 'Protected',
    unprotect: 'No longer protected',
    restart: 'Restart an agent that is already running, so that it finds the hook.',
  },
  problems: {
    failed: '{{path}} could not be recorded. {{detail}}',
    missed:
      '{{detail}} has worked in {{path}} without running the hook. Restart it, or protect the workspace again if Node has moved.',
    'no-hook': '{{detail}} has no hook in {{path}}, so its turns are not recorded.',
  },
} as const;
