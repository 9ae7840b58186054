import { lazy } from 'react';

const dialogs = () => import('./pin-dialogs.tsx');

export const DescribePinDialog = lazy(async () => ({ default: (await dialogs()).DescribePinDialog }));
export const PinSessionDialog = lazy(async () => ({ default: (await dialogs()).PinSessionDialog }));
export const RenameDialog = lazy(async () => ({ default: (await dialogs()).RenameDialog }));
