import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { AgentUsage, StorageSummary } from '../../../../../shared/api/storage.ts';
import { UsageCategory } from '../../../../../shared/model.ts';
import { formatBytes } from '../../../lib/format.ts';
import { useShortPath } from '../../../lib/use-short-path.ts';
import { Mark, useAgentLook } from '../../../ui/facts/source-mark.tsx';
import { Notice } from '../../../ui/feedback/notice.tsx';
import { Section } from '../../../ui/layout/page.tsx';
import { type Column, Table } from '../../../ui/layout/table.tsx';
import { toStorage } from '../storage-search.ts';
import { CATEGORY_COLOURS, Swatch } from './colours.tsx';
import { ShareBar } from './share-bar.tsx';

export function AgentTable({ summary }: { summary: StorageSummary }): ReactNode {
  const { t } = useTranslation('storage');
  const short = useShortPath();
  const lookOfAgent = useAgentLook();
  const agents = summary.agents.toSorted((a, b) => b.totalBytes - a.totalBytes);
  const sharesOf = ({ id, categories }: AgentUsage) =>
    UsageCategory.options.map((category) => ({
      label: t(`categories.${category}`),
      sizeBytes: categories[category],
      colour: CATEGORY_COLOURS[category],
      opens: { agent: id, category },
    }));

  const categoryColumn = (category: UsageCategory): Column<AgentUsage> => ({
    header: t(`categories.${category}`),
    layout: 'end',
    control: (
      <Link {...toStorage({ category })} className="inline-flex items-center gap-1.5 hover:text-ink">
        <Swatch colour={CATEGORY_COLOURS[category]} />
        {t(`categories.${category}`)}
      </Link>
    ),
    cell: ({ id, categories }) =>
      categories[category] === 0 ? (
        <span className="text-muted">–</span>
      ) : (
        <Link {...toStorage({ agent: id, category })} className="hover:underline">
          {formatBytes(categories[category])}
        </Link>
      ),
  });
  const columns: Column<AgentUsage>[] = [
    {
      header: t('columns.agent'),
      layout: 'fill',
      cell: (agent) => (
        <div className="space-y-1.5 py-1">
          <Link {...toStorage({ agent: agent.id })} title={agent.root} className="group block truncate">
            <span className="mr-2 inline-flex items-baseline gap-1.5 font-medium group-hover:underline">
              <Mark {...lookOfAgent(agent.name)} />
              {agent.name}
            </span>
            <span className="text-muted text-xs">{short(agent.root)}</span>
          </Link>
          <div className="min-w-1" style={{ width: `${(100 * agent.totalBytes) / (agents[0]?.totalBytes || 1)}%` }}>
            <ShareBar shares={sharesOf(agent)} className="h-1.5" />
          </div>
        </div>
      ),
    },
    ...UsageCategory.options.map(categoryColumn),
    {
      header: t('columns.total'),
      layout: 'end',
      cell: ({ totalBytes }) => <span className="font-medium">{formatBytes(totalBytes)}</span>,
    },
  ];
  const own = { vault: formatBytes(summary.vaultBytes), trash: formatBytes(summary.trashBytes) };
  return (
    <Section title={t('agents.title')} description={t('agents.hint', own)}>
      {agents.length > 0 && <Table label={t('agents.title')} columns={columns} rows={agents} keyOf={({ id }) => id} />}
      {agents
        .filter(({ unreadableCount }) => unreadableCount > 0)
        .map(({ id, root }) => (
          <Notice key={id} tone="warn">
            {t('agents.unreadable', { folder: short(root) })}
          </Notice>
        ))}
    </Section>
  );
}
