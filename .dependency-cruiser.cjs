const forbid = (name, from, to) => ({ name, severity: 'error', from, to });
const TESTS = '\\.test\\.ts$|/testing/';

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true }),
    forbid('no-unresolved', {}, { couldNotResolve: true, pathNot: '\\?worker$' }),
    forbid('source-needs-no-test-code', { pathNot: TESTS }, { path: TESTS, pathNot: 'node_modules' }),
    forbid('web-meets-server-only-in-shared', { path: '^web/src/' }, { path: '^server/' }),
    forbid('server-meets-web-only-in-shared', { path: '^server/' }, { path: '^web/' }),
    forbid('shared-stands-alone', { path: '^shared/' }, { pathNot: '^shared/|node_modules/zod/' }),
    forbid(
      'domain-is-pure',
      { path: '^server/domain/' },
      { path: '^server/(?!domain/)|^(node:)?(fs|child_process|net|os)(/|$)', dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'storage-layers-call-no-service',
      { path: '^server/(stores|db|files|git|protection)/', pathNot: TESTS },
      { path: '^server/(services|workers|http|cli)/' },
    ),
    forbid(
      'services-know-no-transport',
      { path: '^server/(services|workers)/', pathNot: TESTS },
      { path: '^server/(http|cli)/' },
    ),
    forbid(
      'only-history-reads-the-index',
      { pathNot: `^server/(db|services/(history|indexing))/|^server/compose|${TESTS}` },
      { path: '^server/db/(index-|[a-z]+-rows)', dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'only-the-vault-touches-saved-turns',
      { pathNot: `^server/vault/|${TESTS}` },
      { path: '^server/vault/(tables|sealing)' },
    ),
    forbid(
      'only-the-vault-and-workers-touch-objects',
      { path: '^server/(services|http)/', pathNot: TESTS },
      { path: '^server/vault/objects', dependencyTypesNot: ['type-only'] },
    ),
    forbid(
      'reading-calls-no-operation',
      { path: '^server/services/(indexing|history|compare)/', pathNot: TESTS },
      { path: '^server/services/(operations|storage|restore|pins|upkeep)' },
    ),
    forbid(
      'planners-apply-nothing',
      { path: '^server/services/(storage|restore|export)/', pathNot: TESTS },
      { path: '^server/services/(operations/operations|upkeep)' },
    ),
    forbid(
      'only-the-transport-takes-all-services',
      { path: '^server/services/', pathNot: TESTS },
      { path: '^server/compose' },
    ),
    forbid('http-knows-no-command', { path: '^server/http/' }, { path: '^server/cli/' }),
    forbid(
      'only-the-registry-names-an-agent',
      { pathNot: `^server/stores/|${TESTS}` },
      { path: '^server/stores/(?!support/|evidence/)[^/]+/' },
    ),
    forbid(
      'features-meet-only-in-app',
      { path: '^web/src/features/([^/]+)/' },
      { path: '^web/src/(app|features)/', pathNot: '^web/src/features/$1/' },
    ),
    forbid('ui-and-lib-know-no-feature', { path: '^web/src/(ui|lib)/' }, { path: '^web/src/(app|features)/' }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.test\\.ts$' },
    tsPreCompilationDeps: true,
    preserveSymlinks: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
};
