import type { EffectTopic } from '../../../shared/effects.ts';
import { FORMATTERS } from './writes.ts';

export interface Rule {
  /** The program, then the arguments that must follow it, options aside. Each word is a regular expression. */
  words: string;
  /** Must also match somewhere in the arguments. */
  args?: RegExp;
  /** `runs` hands the remaining arguments on as a command; `script` reads them as shell source. */
  is: EffectTopic | 'read-only' | 'runs' | 'script';
  /** `$0` stands for the program. */
  next?: string;
  /** It rewrites files all over the project. */
  rewrites?: true;
}

export const SHELL_PROFILE =
  /(?:^|[\s/])(?:\.(?:bashrc|bash_profile|bash_login|bash_aliases|profile|zshrc|zshenv|zprofile|envrc)|config\.fish)(?:\s|$)|\/etc\/(?:profile|environment)/;

/** Options that take the next word as their value, where that word would otherwise pass for a subcommand. */
export const VALUE_OPTIONS: Record<string, string> = {
  git: '-C -c --git-dir --work-tree',
  npm: '--prefix -w --workspace',
  pnpm: '--filter -F -C --dir',
  yarn: '--cwd',
  npx: '-p --package',
  uv: '--with --python --project --directory',
  docker: '--context -H -f --file -p --project-name --profile --env-file -e --env -u --user -w --workdir',
  'docker-compose': '-f --file -p --project-name --profile --env-file -e -u',
  kubectl: '-n --namespace --context --kubeconfig',
  helm: '-n --namespace --kube-context',
  gh: '-R --repo',
  sudo: '-u -g -h -p -C -D',
  doas: '-u',
  env: '-u -C',
  nice: '-n',
  timeout: '-s -k',
  watch: '-n',
  xargs: '-I -n -P -d -L -E -s -a',
  bash: '-o',
  touch: '-d -t -r',
  mkdir: '-m',
};

const NODE = 'npm|pnpm|yarn|bun';
const TASKS = `${NODE}|make|just|task|rake|mix|composer`;
const CONTAINERS = 'docker|podman|nerdctl';
const PYTHON = 'python[\\d.]*|py';
const GIT_LISTS =
  /^\S+(?: (?:-[arvl]+|--(?:all|remotes|verbose|show-current|(?:sort|format)=\S+)))*(?: (?:-l|--list|--(?:no-)?merged|--contains|--points-at)(?: .*)?)?$/;
/** What follows `--` is for the task, such as the name of a test. */
const REWRITING_TASK = /^(?!.*[:-]check\b)(?:(?:(?! -- ).)*[ :-])?(?:fix|format|fmt|prettier)(?:[: -]|$)|--fix\b/;
const CHECK_TASK =
  /(?:^| )(?:t|tests?|build|compile|lint|check|type-?check|types|tsc|verify|validate|coverage|e2e|bench|spec|all|(?:format|fmt|prettier)[:-]check)(?:[:_-]\S*)?(?: |$)/;

/** The first rule that fits decides. A command that fits none is `other`. */
export const RULES: Rule[] = [
  // Programs that run another command
  { words: 'command', args: /^-[vV]/, is: 'read-only' },
  { words: 'sudo|doas|env|time|nice|command|builtin|exec|xargs|stdbuf|watch|cross-env|npx|pnpx|bunx|uvx', is: 'runs' },
  { words: 'timeout .+', is: 'runs' },
  { words: `${NODE} exec|dlx|x`, is: 'runs' },
  { words: 'uv|poetry|pipenv|pdm|hatch|pipx run', is: 'runs' },
  { words: 'bundle exec', is: 'runs' },
  {
    words: 'pnpm|yarn|bun',
    args: /^(?:vitest|jest|mocha|playwright|eslint|prettier|biome) \S|^(?:vitest|jest)$/,
    is: 'runs',
  },
  { words: PYTHON, args: /^-m /, is: 'runs' },
  { words: `${CONTAINERS}|docker-compose`, args: /\bexec\b.* (?:psql|mysql|mongosh|redis-cli)\b/, is: 'database' },
  { words: 'bash|sh|zsh|dash', args: /(?:^| )-[a-z]*c /, is: 'script' },
  { words: 'eval', is: 'script' },

  // Databases
  { words: 'pg_dump|pg_dumpall|mysqldump', args: /(?:^| )(?:-f|-r|--file|--result-file)/, is: 'files' },
  { words: 'pg_dump|pg_dumpall|pg_isready|mysqldump', is: 'read-only' },
  { words: 'psql|pg_restore|createdb|dropdb|createuser|dropuser|mysql|mysqladmin|mariadb|sqlite3?', is: 'database' },
  { words: 'mongo|mongosh|mongoimport|mongorestore|redis-cli|valkey-cli|sqlcmd|cqlsh|duckdb', is: 'database' },
  { words: 'prisma migrate', is: 'database', next: 'npx prisma migrate status' },
  { words: 'prisma|supabase db', is: 'database' },
  { words: 'drizzle-kit push|migrate|drop', is: 'database' },
  { words: 'alembic upgrade|downgrade|stamp', is: 'database', next: 'alembic current' },
  { words: 'rails|rake db:.+', is: 'database', next: 'bin/rails db:migrate:status' },
  { words: `${PYTHON} .*manage\\.py migrate|flush|loaddata`, is: 'database', next: 'python manage.py showmigrations' },
  { words: 'manage\\.py|django-admin migrate|flush|loaddata', is: 'database', next: 'python manage.py showmigrations' },
  { words: 'php artisan migrate.*|db:.+', is: 'database', next: 'php artisan migrate:status' },
  { words: 'knex|sequelize|sequelize-cli|typeorm|flyway|liquibase|dbmate|goose|migrate|sqlx|diesel', is: 'database' },
  { words: 'dotnet ef database', is: 'database' },

  // Dependencies
  { words: `${NODE} ls|list|view|info|outdated|why|search|whoami|root|bin|prefix|explain`, is: 'read-only' },
  { words: `${NODE} config|pkg get|list|ls`, is: 'read-only' },
  { words: NODE, args: /^(?:run|version|-v)$/, is: 'read-only' },
  { words: `${NODE} version`, is: 'dependencies' },
  { words: NODE, args: /(?:^| )(?:-g|--global)\b|^global /, is: 'dependencies' },
  {
    words: `${NODE} i|install|ci|add|remove|rm|uninstall|un|update|up|upgrade`,
    is: 'dependencies',
    next: '$0 install',
  },
  { words: `${NODE} dedupe|prune|link|unlink|rebuild`, is: 'dependencies', next: '$0 install' },
  { words: `${NODE} audit`, args: /fix/, is: 'dependencies', next: '$0 install' },
  { words: 'yarn', args: /^(?:--frozen-lockfile|--immutable)?$/, is: 'dependencies', next: 'yarn install' },
  { words: `${NODE} audit`, is: 'read-only' },
  { words: 'uv pip list|show|freeze|tree', is: 'read-only' },
  { words: 'go|cargo|rustup|dotnet|terraform version|list|doc|tree|metadata|show', is: 'read-only' },
  { words: 'go env', args: /^(?!.* -[wu])/, is: 'read-only' },
  { words: `node|${PYTHON}|ruby|php|java|rustc`, args: /^-(?:[vV]|version)$/, is: 'read-only' },
  { words: 'pip[\\d.]*|brew|apt|gem|conda|poetry list|show|freeze|info|search|check', is: 'read-only' },
  { words: 'uv add|remove|sync|lock', is: 'dependencies', next: 'uv sync' },
  { words: 'poetry|composer|bundle add|require|remove|install|update|lock', is: 'dependencies', next: '$0 install' },
  { words: 'go get|mod', is: 'dependencies', next: 'go mod download' },
  { words: 'uv pip|tool install|uninstall|sync', is: 'dependencies' },
  {
    words: 'pip[\\d.]*|pipx|pipenv|gem|conda|mamba|cargo|go|dotnet (?:un)?install|add|remove|update',
    is: 'dependencies',
  },
  { words: 'apt|apt-get|brew|dnf|yum|apk|pacman|snap|winget|choco|scoop|rustup|nvm|corepack', is: 'dependencies' },

  // Git
  { words: 'git', args: /(?:^| )--output[ =]/, is: 'files' },
  { words: 'git status|diff|log|show|blame|grep|shortlog|describe|rev-parse|rev-list|merge-base', is: 'read-only' },
  { words: 'git ls-files|ls-tree|ls-remote|cat-file|check-ignore|show-ref|for-each-ref|help|version', is: 'read-only' },
  { words: 'git diff-tree|diff-index|diff-files|name-rev|count-objects|cherry|range-diff|check-attr', is: 'read-only' },
  { words: 'git stash|worktree|remote|reflog|submodule list|show|get-url|status', is: 'read-only' },
  { words: 'git branch|tag|remote|reflog', args: GIT_LISTS, is: 'read-only' },
  {
    words: 'git config',
    args: /(?:^| )(?:--get\S*|--list|-l)(?: |$)|^config(?: --(?:global|local|system))? (?:get .*|[^- ]\S*)$/,
    is: 'read-only',
  },
  { words: 'git stash', is: 'git', next: 'git stash list' },
  { words: 'git reset|rebase|merge|pull|checkout|switch|cherry-pick|revert|am', is: 'git', next: 'git reflog' },
  { words: 'git add|commit|push|rm|mv', is: 'git', next: 'git status' },
  { words: 'git .+', is: 'git' },
  { words: 'jj|hg|svn', is: 'git' },

  // Network and deploys. Even a plain GET can make a server act, so no request counts as read-only.
  { words: 'gh .+ list|view|status|diff|checks', is: 'read-only' },
  { words: 'kubectl|helm get|describe|logs|top|list|status|explain|version', is: 'read-only' },
  { words: `${NODE}|cargo|gem|twine|poetry|uv|${CONTAINERS} publish|unpublish|upload|push|login`, is: 'network' },
  { words: 'curl|wget|https?|xh|ssh|scp|sftp|ftp|nc|invoke-webrequest|invoke-restmethod|gh|glab', is: 'network' },
  { words: 'rsync', args: /\S:/, is: 'network' },
  { words: 'aws|gcloud|gsutil|az|kubectl|helm|terraform|tofu|pulumi|cdk|sam|serverless|ansible.*', is: 'network' },
  { words: 'vercel|netlify|fly|flyctl|heroku|wrangler|firebase|railway|supabase|deploy(?:\\.\\w+)?', is: 'network' },

  // Processes and containers
  { words: `${CONTAINERS}|docker-compose ps|images|logs|inspect|info|version|stats|top`, is: 'read-only' },
  { words: `${CONTAINERS} compose|container|image|volume|network ps|ls|logs|inspect|config`, is: 'read-only' },
  { words: `${CONTAINERS} compose up`, is: 'process', next: '$0 compose ps' },
  { words: `${CONTAINERS} run|start`, is: 'process', next: '$0 ps' },
  { words: 'systemctl|pm2|launchctl status|is-.+|list.*|ls|logs|show|cat', is: 'read-only' },
  { words: 'crontab', args: /^-l$/, is: 'read-only' },
  { words: `${CONTAINERS}|docker-compose|kill|pkill|killall|taskkill|stop-process|start-process`, is: 'process' },
  { words: 'nohup|setsid|disown|systemctl|service|launchctl|pm2|supervisorctl|tmux|screen|crontab', is: 'process' },
  { words: 'redis-server|pg_ctl|mongod|nginx|uvicorn|gunicorn|http\\.server', is: 'process' },

  // A project's own tasks, going by their names
  { words: TASKS, args: /migrat|\bdb[:.-]|\bseed\b|ecto\./, is: 'database' },
  { words: TASKS, args: /\b(?:deploy|publish|release)\b/, is: 'network' },
  { words: TASKS, args: /^(?:run )?(?:dev|start|serve)\b/, is: 'process' },

  {
    words: TASKS,
    args: REWRITING_TASK,
    is: 'files',
    rewrites: true,
  },
  { words: TASKS, args: CHECK_TASK, is: 'check' },

  // Formatters, which only check unless they are told to write, or the other way round
  { words: `${FORMATTERS}|cargo|deno`, args: /(?:^| )--(?:check|diff|dry-run)\b(?!.*--write)/, is: 'check' },
  { words: FORMATTERS, args: /(?:^| )(?:--write|--fix|--apply|--in-place|--auto-?correct|-[wiaA])\b/, is: 'files' },
  { words: 'black|isort|rustfmt|stylua|swiftformat', is: 'files' },
  { words: 'ruff|dprint format|fmt', is: 'files' },
  { words: 'cargo|go|deno|dotnet|dart|zig fmt|format|fix', is: 'files', rewrites: true },
  { words: 'cargo clippy', args: /--fix/, is: 'files', rewrites: true },

  // Builds, tests and linters
  { words: `${FORMATTERS}|tsc|vue-tsc|tsgo|mypy|pyright|flake8|pylint|shellcheck|golangci-lint|phpstan`, is: 'check' },
  { words: 'jest|vitest|mocha|ava|pytest|unittest|py_compile|compileall|tox|nox|rspec|phpunit|ctest', is: 'check' },
  { words: 'webpack|rollup|esbuild|tsup|cmake|ninja|gcc|g\\+\\+|cc|clang|javac|rustc|xcodebuild', is: 'check' },
  { words: 'mvnw?|gradlew?', args: /^(?!.*(?:deploy|publish|release|[rR]un))/, is: 'check' },
  { words: 'make', args: /^(?:-\S+(?: |$))*$/, is: 'check' },
  { words: 'node', args: /(?:^| )(?:--test|--check|-c)(?: |$)/, is: 'check' },
  { words: `node|tsx|${PYTHON} (?:\\S*/)?(?:tests?/\\S+|test_\\S+|[^/\\s]+[._]test\\.\\w+)`, is: 'check' },
  {
    words:
      'cargo|go|dotnet|swift|deno|dart|flutter|zig|vite|next|astro|turbo|nx|playwright build|test|check|clippy|vet|lint|analyze',
    is: 'check',
  },

  // The environment
  { words: 'export|unset|setx|setenv|alias|source|\\.|direnv|chsh .+', is: 'environment' },

  // Files
  { words: 'sed|perl', args: /(?:^| )(?:-[a-zA-Z0]*i|--in-place)/, is: 'files' },
  { words: 'sed', args: /(?:^|[\s;/\d$])[gp]?[wWe](?: |$)|(?:^| )-f /, is: 'other' },
  { words: '[gm]?awk', args: /system *\(|print[^;}]*[>|]|\| *getline|inplace|(?:^| )-f /, is: 'other' },
  { words: 'find', args: /-(?:delete|fprint|fls)/, is: 'files' },
  { words: 'sort|tree', args: /(?:^| )(?:-[a-z]*o|--output)/, is: 'files' },
  { words: 'yq', args: /(?:^| )(?:-[a-z]*i|--inplace)/, is: 'files' },
  { words: 'uniq|xxd .+ .+', is: 'files' },
  { words: 'fd|rg', args: /(?:^| )(?:-[xX] |--exec|--pre\b)/, is: 'other' },
  { words: 'date|hostname', args: /(?:^| )(?:-s|--set)\b|^[a-z]/, is: 'other' },
  { words: 'tee', args: /^(?:\/dev\/\w+)?$/, is: 'read-only' },
  { words: 'rm|unlink|rmdir|mv|cp|ln|mkdir|mktemp|touch|chmod|chown|tee|truncate|dd|install|patch|rsync', is: 'files' },
  { words: 'tar|zip|unzip|gzip|gunzip|(?:remove|move|copy|new|rename)-item|(?:set|add)-content|out-file', is: 'files' },

  // Read-only
  { words: 'ls|dir|tree|pwd|cd|pushd|popd|cat|bat|head|tail|less|more|nl|tac|wc|stat|file|du|df', is: 'read-only' },
  { words: '[ef]?grep|rg|ag|fd|find|sed|[gm]?awk|jq|yq|cut|tr|sort|uniq|comm|paste|column|diff|cmp', is: 'read-only' },
  { words: 'echo|printf|true|false|:|test|\\[|sleep|seq|expr|read|set|exit|wait|break|continue', is: 'read-only' },
  { words: 'which|whereis|type|whoami|id|uname|hostname|date|printenv|export|alias|man|uptime|free', is: 'read-only' },
  { words: 'basename|dirname|realpath|readlink|xxd|od|hexdump|strings|(?:md5|sha\\d*)sum', is: 'read-only' },
  {
    words:
      'ps|pgrep|lsof|ss|netstat|dig|nslookup|ping|nproc|journalctl|lsblk|lscpu|sw_vers|getent|groups|rev|fold|cloc|tokei',
    is: 'read-only',
  },
  { words: 'get-(?:childitem|content|item|location|process)|select-string|test-path|write-output', is: 'read-only' },
];

/** What brings the installed packages back in line after one of these files is restored. */
export const REINSTALL_AFTER = new Map([
  ['package-lock.json', 'npm install'],
  ['pnpm-lock.yaml', 'pnpm install'],
  ['yarn.lock', 'yarn install'],
  ['bun.lock', 'bun install'],
  ['bun.lockb', 'bun install'],
  ['uv.lock', 'uv sync'],
  ['poetry.lock', 'poetry install'],
  ['Pipfile.lock', 'pipenv sync'],
  ['requirements.txt', 'pip install -r requirements.txt'],
  ['Gemfile.lock', 'bundle install'],
  ['composer.lock', 'composer install'],
  ['go.sum', 'go mod download'],
]);
