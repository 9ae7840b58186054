import { ordersCsv } from '../sample-files.ts';
import { DAYS, type SampleProject } from '../story.ts';

const REPORT = `"""按城市汇总每月销售额。"""
import csv
from collections import defaultdict

TAX_RATE = 0.13


def load(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file))


def by_city(orders):
    totals = defaultdict(float)
    for order in orders:
        totals[order["city"]] += float(order["amount"])
    return dict(totals)


if __name__ == "__main__":
    for city, amount in by_city(load("data/orders.csv")).items():
        print(city, amount)
`;

export const reports: SampleProject = {
  folder: '销售报表',
  files: {
    'report.py': REPORT,
    '说明.md': '# 销售报表\n\n每月一日运行 `python report.py`。\n',
    'run.bat': '@echo off\r\npython report.py\r\n',
    'data/orders.csv': ordersCsv(9000, 0),
  },
  sessions: [
    {
      title: '生成测试订单数据',
      store: 'claude-code',
      hoursAgo: 19 * DAYS,
      deleted: true,
      turns: [
        { prompt: '生成一万两千条测试订单', changes: { 'data/orders.csv': ordersCsv(12_000, 1) } },
        { prompt: '金额分布不太真实，重新生成', changes: { 'data/orders.csv': ordersCsv(12_000, 2) } },
        { prompt: '太多了，留六千条就够', changes: { 'data/orders.csv': ordersCsv(6000, 2) } },
      ],
    },
    {
      title: '抽样核对九月订单',
      store: 'dsh-dock',
      hoursAgo: 13 * DAYS,
      deleted: true,
      turns: [
        { prompt: '抽一份样本给财务核对', changes: { 'data/sample.csv': ordersCsv(5000, 3) } },
        { prompt: '换一批样本', changes: { 'data/sample.csv': ordersCsv(4000, 4) } },
      ],
    },
    {
      title: '金额改用 Decimal',
      store: 'dsh-snapshots',
      hoursAgo: 6 * DAYS,
      turns: [
        {
          prompt: '汇总结果有浮点误差，改用 Decimal',
          changes: {
            'report.py': [
              ['import defaultdict\n', 'import defaultdict\nfrom decimal import Decimal\n'],
              ['TAX_RATE = 0.13', 'TAX_RATE = Decimal("0.13")'],
              ['defaultdict(float)', 'defaultdict(Decimal)'],
              ['float(order', 'Decimal(order'],
            ],
          },
        },
        {
          prompt: '在说明里写上精度规则',
          changes: { '说明.md': [['`。\n', '`。\n\n金额一律用 Decimal 计算，保留两位小数。\n']] },
        },
      ],
    },
    {
      title: '检查重复订单',
      store: 'dsh-log',
      hoursAgo: 3 * DAYS,
      turns: [
        {
          prompt: '写个脚本，看看有没有完全重复的订单',
          changes: {
            'check.py':
              'from report import load\n\nrows = [tuple(order.values()) for order in load("data/orders.csv")]\nprint(len(rows) - len(set(rows)), "条重复")\n',
          },
        },
      ],
    },
    {
      title: '月报加上税额',
      store: 'dsh-dock',
      hoursAgo: 1 * DAYS + 3,
      turns: [
        {
          prompt: '每个城市后面加一列税额',
          changes: {
            'report.py': [
              [
                'if __name__',
                'def tax(amount):\n    return (amount * TAX_RATE).quantize(Decimal("0.01"))\n\n\nif __name__',
              ],
              ['print(city, amount)', 'print(city, amount, tax(amount))'],
            ],
          },
        },
        {
          prompt: '导出成 Excel，Windows 上双击就能跑',
          changes: {
            'export.py':
              'from openpyxl import Workbook\n\nfrom report import by_city, load, tax\n\nbook = Workbook()\nbook.active.append(["城市", "销售额", "税额"])\nfor city, amount in by_city(load("data/orders.csv")).items():\n    book.active.append([city, amount, tax(amount)])\nbook.save("月报.xlsx")\n',
            'run.bat': [['python report.py\r\n', 'chcp 65001\r\npython export.py\r\npause\r\n']],
          },
          commands: ['pip install openpyxl'],
        },
        {
          prompt: '按销售额从高到低排序',
          changes: {
            'report.py': [['return dict(totals)', 'return dict(sorted(totals.items(), key=lambda item: -item[1]))']],
          },
        },
      ],
    },
    {
      title: '补充使用说明',
      store: 'qwen-code',
      hoursAgo: 1 * DAYS + 1,
      turns: [
        {
          prompt: '在说明里写上怎么导出 Excel',
          changes: { '说明.md': [['`。\n', '`。\n\n双击 `run.bat` 可导出 `月报.xlsx`。\n']] },
        },
        { prompt: '列出依赖', changes: { 'requirements.txt': 'openpyxl\n' } },
      ],
    },
    {
      title: 'Skip orders with no amount',
      store: 'codex',
      hoursAgo: 1 * DAYS,
      turns: [
        {
          prompt: 'Orders with an empty amount crash the report. Skip them',
          changes: {
            'report.py': [['list(csv.DictReader(file))', '[row for row in csv.DictReader(file) if row["amount"]]']],
          },
          commands: ['cat report.py'],
        },
      ],
    },
  ],
};
