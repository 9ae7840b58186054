// The browser tests use a Chromium on PATH. Where there is none, Playwright downloads its own.
import { execSync } from 'node:child_process';
import config from '../playwright.config.ts';

if (!config.use?.launchOptions?.executablePath) execSync('npx playwright install chromium', { stdio: 'inherit' });
