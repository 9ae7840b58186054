import { type ExportQuery, getExport } from '../../../../shared/api/export.ts';
import { send } from '../../lib/api.ts';
import { saveFile } from '../../lib/save-file.ts';

export async function download(query: ExportQuery): Promise<void> {
  const response = await send(getExport, { query });
  await saveFile(response, decodeURIComponent(response.headers.get('content-disposition')?.split("''")[1] ?? ''));
}
