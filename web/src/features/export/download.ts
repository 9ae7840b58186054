import { type ExportQuery, getExport } from '../../../../shared/api/export.ts';
import { send } from '../../lib/api.ts';

/** Fetches first, unlike a plain link, so that a refusal can be shown instead of saved. */
export async function download(query: ExportQuery): Promise<void> {
  const response = await send(getExport, { query });
  const link = document.createElement('a');
  link.href = URL.createObjectURL(await response.blob());
  link.download = decodeURIComponent(response.headers.get('content-disposition')?.split("''")[1] ?? '');
  link.click();
  setTimeout(URL.revokeObjectURL, 60_000, link.href);
}
