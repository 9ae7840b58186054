import { keepPreviousData, skipToken, useMutation, useQuery } from '@tanstack/react-query';
import { useId } from 'react';
import type { z } from 'zod';
import { applyPlan, createPlan, type Outcome, type PlanRequest, undoOperation } from '../../../shared/api/plans.ts';
import { call } from './api.ts';
import { invalidateTopics, queryClient } from './query.ts';

const showResult = () => invalidateTopics(['operations', 'history', 'storage']);

/** A fresh plan whenever the request changes. The last one stays on screen meanwhile, with `isFetching` set. */
export function usePlan(request: z.input<typeof PlanRequest> | undefined) {
  return useQuery({
    // A plan can be used once, so no two components share one.
    queryKey: [createPlan.path, useId(), request],
    queryFn: request ? ({ signal }) => call(createPlan, { body: request }, signal) : skipToken,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

/** `mutate(plan.id)`. After a refusal every plan on screen is made again, so that it shows what has changed. */
export function useApplyPlan(onApplied: (outcome: Outcome) => void) {
  return useMutation({
    mutationFn: (id: string) => call(applyPlan, { params: { id } }),
    onSuccess: (outcome) => {
      onApplied(outcome);
      return showResult();
    },
    onError: () => queryClient.invalidateQueries({ queryKey: [createPlan.path] }),
  });
}

const undoing = new Map<string, Promise<Outcome>>();

/** A second click while the first is under way gets the same answer. */
export function undo(id: string): Promise<Outcome> {
  const outcome =
    undoing.get(id) ??
    call(undoOperation, { params: { id } })
      .finally(showResult)
      .finally(() => undoing.delete(id));
  undoing.set(id, outcome);
  return outcome;
}
