import { DAYS, type SampleProject } from '../story.ts';

const CART = `import { findProduct } from './catalog';

export interface Line {
  sku: string;
  quantity: number;
}

export interface Cart {
  id: string;
  lines: Line[];
}

export function addLine(cart: Cart, sku: string, quantity = 1): Cart {
  const existing = cart.lines.find((line) => line.sku === sku);
  if (!existing) return { ...cart, lines: [...cart.lines, { sku, quantity }] };
  existing.quantity += quantity;
  return cart;
}

export function removeLine(cart: Cart, sku: string): Cart {
  return { ...cart, lines: cart.lines.filter((line) => line.sku !== sku) };
}

export async function total(cart: Cart): Promise<number> {
  let sum = 0;
  for (const line of cart.lines) {
    const product = await findProduct(line.sku);
    sum += product.price * line.quantity;
  }
  return sum;
}
`;

const CATALOG = `import { db } from './db';

export interface Product {
  sku: string;
  name: string;
  price: number;
}

export async function findProduct(sku: string): Promise<Product> {
  const product = await db.one<Product>('select * from products where sku = $1', [sku]);
  if (!product) throw new Error(\`Unknown product \${sku}\`);
  return product;
}
`;

const DISCOUNT = `export interface Discount {
  code: string;
  percent: number;
}

const DISCOUNTS: Discount[] = [{ code: 'WELCOME10', percent: 10 }];

export function applyDiscount(cents: number, code?: string): number {
  const discount = DISCOUNTS.find((each) => each.code === code);
  return discount ? Math.round(cents * (1 - discount.percent / 100)) : cents;
}
`;

const LOOKUP = "  const product = await db.one<Product>('select * from products where sku = $1', [sku]);\n";

export const shop: SampleProject = {
  folder: 'shop',
  files: {
    'package.json': '{\n  "name": "shop",\n  "version": "1.0.0",\n  "dependencies": {\n    "pg": "^8.13.0"\n  }\n}\n',
    'README.md': '# Shop\n\nA small storefront API.\n\n    pnpm install\n    pnpm dev\n',
    '.gitignore': '.env\nnode_modules\n',
    '.env': 'DATABASE_URL=postgres://localhost/shop\n',
    'db/001_orders.sql': 'create table orders (\n  id uuid primary key,\n  total integer not null\n);\n',
    'src/money.mjs': "export const formatPrice = (cents) => '$' + (cents / 100).toFixed(2);\n",
    'src/coupons.txt': 'Ideas for coupons, from before discount codes.\n',
    'check.mjs':
      "import assert from 'node:assert';\nimport { formatPrice } from './src/money.mjs';\n\nassert.equal(formatPrice(1250), '$12.50');\n",
    'src/cart.ts': CART,
    'src/catalog.ts': CATALOG,
    'src/legacy-checkout.js':
      "// The first checkout, kept for the old mobile app.\nmodule.exports = function checkout(cart, done) {\n  charge(cart.total, 'usd', done);\n};\n",
  },
  byHand: { 'README.md': [['    pnpm dev\n', '    pnpm dev\n    node check.mjs\n']] },
  sessions: [
    {
      title: 'Keep prices in cents',
      store: 'claude-code',
      hoursAgo: 27 * DAYS,
      turns: [
        {
          prompt: 'Totals are off by a cent now and then. Store prices as integer cents.',
          changes: {
            'src/catalog.ts': [['price: number', 'priceCents: number']],
            'src/cart.ts': [['product.price *', 'product.priceCents *']],
          },
          commands: ['grep -rn price src'],
        },
        {
          prompt: 'addLine changes the cart that it is given. Make it pure.',
          changes: {
            'src/cart.ts': [
              [
                '  existing.quantity += quantity;\n  return cart;',
                '  const lines = cart.lines.map((line) => (line === existing ? { sku, quantity: line.quantity + quantity } : line));\n  return { ...cart, lines };',
              ],
            ],
          },
        },
      ],
    },
    {
      title: 'Retire the old checkout',
      store: 'dsh-dock',
      hoursAgo: 8 * DAYS,
      turns: [
        {
          prompt: 'Replace the callback checkout with an async one and delete the old file',
          changes: {
            'src/legacy-checkout.js': null,
            'src/checkout.ts':
              "import { type Cart, total } from './cart';\nimport { charge } from './payments';\n\nexport async function checkout(cart: Cart): Promise<string> {\n  const receipt = await charge(await total(cart), 'usd');\n  return receipt.id;\n}\n",
          },
        },
        {
          prompt: 'Refuse an empty cart',
          changes: {
            'src/checkout.ts': [
              [
                '  const receipt',
                "  if (cart.lines.length === 0) throw new Error('The cart is empty');\n  const receipt",
              ],
            ],
          },
          commands: ['pnpm test'],
        },
      ],
    },
    {
      title: 'Health check endpoint',
      store: 'opencode',
      hoursAgo: 3 * DAYS,
      turns: [
        {
          prompt: 'Add a /health route that pings the database',
          changes: {
            'src/health.ts':
              "import { db } from './db';\n\nexport async function health() {\n  await db.one('select 1');\n  return { ok: true };\n}\n",
          },
        },
        {
          prompt: 'Report how long the ping took',
          changes: {
            'src/health.ts': [
              ['  await db', '  const began = performance.now();\n  await db'],
              ['{ ok: true }', '{ ok: true, pingMs: Math.round(performance.now() - began) }'],
            ],
          },
          commands: ['docker compose up -d db', 'curl -s localhost:3000/health'],
        },
      ],
    },
    {
      title: 'Tidy price formatting',
      store: 'opencode',
      hoursAgo: 3,
      turns: [
        {
          prompt: 'Let formatPrice take a currency sign',
          changes: { 'src/money.mjs': [["(cents) => '$'", "(cents, sign = '$') => sign"]] },
        },
        {
          prompt: 'Show a thousands separator in prices',
          changes: { 'src/money.mjs': [['toFixed(2)', "toLocaleString('en')"]] },
        },
        { prompt: 'Delete the old coupon notes', changes: { 'src/coupons.txt': null } },
      ],
    },
    {
      title: 'Cart discount codes',
      store: 'claude-code',
      hoursAgo: 2,
      turns: [
        {
          prompt: 'Add discount codes to the cart total',
          changes: {
            'src/discount.ts': DISCOUNT,
            '.env': [['shop\n', 'shop\nDISCOUNT_SIGNING_KEY=sample-not-a-real-key\n']],
            'src/cart.ts': [
              ["'./catalog';\n", "'./catalog';\nimport { applyDiscount } from './discount';\n"],
              ['  lines: Line[];\n', '  lines: Line[];\n  discountCode?: string;\n'],
              ['return sum;', 'return applyDiscount(sum, cart.discountCode);'],
            ],
          },
        },
        { prompt: 'How does the rounding work? Do not change anything.' },
        { prompt: 'Which tests cover the total?', commands: ['grep -rln total test'] },
        {
          prompt: 'Add the discount_code column, run the migration and install zod',
          changes: {
            'db/002_discount.sql':
              'alter table orders add column discount_code text;\n\ncreate index orders_by_discount on orders (discount_code)\n  where discount_code is not null;\n',
            'package.json': [['"^8.13.0"', '"^8.13.0",\n    "zod": "^4.1.0"']],
          },
          commands: ['psql shop -f db/002_discount.sql', 'pnpm add zod'],
        },
        {
          prompt: 'Product lookups are slow. Try caching them in Redis.',
          changes: {
            'src/redis.ts':
              "import { createClient } from 'redis';\n\nexport const redis = await createClient().connect();\n",
            'src/catalog.ts': [
              ["'./db';\n", "'./db';\nimport { redis } from './redis';\n"],
              [LOOKUP, `  const cached = await redis.get(sku);\n  if (cached) return JSON.parse(cached);\n${LOOKUP}`],
              ['  return product;', '  await redis.set(sku, JSON.stringify(product), { EX: 60 });\n  return product;'],
            ],
          },
          commands: ['docker run -d --name shop-redis -p 6379:6379 redis:7'],
        },
        {
          prompt: 'No new services. Cache product lookups in memory instead.',
          rewindTo: 5,
          changes: {
            'src/catalog.ts': [
              ['export async', 'const cache = new Map<string, Product>();\n\nexport async'],
              [LOOKUP, `  const cached = cache.get(sku);\n  if (cached) return cached;\n${LOOKUP}`],
              ['  return product;', '  cache.set(sku, product);\n  return product;'],
            ],
          },
        },
        {
          prompt: 'Let codes expire, ignore their case, and prepare release 1.1',
          changes: {
            'src/discount.ts': [
              [
                '  percent: number;\n',
                '  percent: number;\n  /** Valid until the end of this day. */\n  expires?: string;\n',
              ],
              [
                "[{ code: 'WELCOME10', percent: 10 }];",
                "[\n  { code: 'WELCOME10', percent: 10 },\n  { code: 'WINTER25', percent: 25, expires: '2027-01-31' },\n];\n\nfunction isValid({ expires }: Discount): boolean {\n  const today = new Date().toISOString().slice(0, 10);\n  return !expires || today <= expires;\n}",
              ],
              [
                '  const discount = DISCOUNTS.find((each) => each.code === code);',
                '  const typed = code?.trim().toUpperCase();\n  const discount = DISCOUNTS.filter(isValid).find((each) => each.code === typed);',
              ],
            ],
            'src/version.ts': "export const VERSION = '1.1.0';\n",
          },
          commands: ['git push origin main', 'pnpm add -D @faker-js/faker'],
        },
      ],
    },
  ],
};
