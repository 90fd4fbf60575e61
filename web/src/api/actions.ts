import { useMutation } from "@tanstack/react-query";
import { showToast } from "../ui/toasts";
import { answer, api } from "./client";
import { queryClient, refetchesOnLakeChange } from "./queries";
import type { RunRequest, ScheduleRequest } from "./types";

export function refetchLakeQueries(): void {
  void queryClient.invalidateQueries({ predicate: refetchesOnLakeChange });
}

/** A mutation that shows its error in a toast, for actions that have no form. */
function useAction<Input, Output>(perform: (input: Input) => Promise<Output>) {
  return useMutation({
    mutationFn: perform,
    onError: (error) => showToast({ error: error.message }),
    onSettled: refetchLakeQueries,
  });
}

function announceRun({ run_id }: { run_id: string }): void {
  showToast({ runId: run_id });
}

export const useRefresh = () =>
  useAction((body: RunRequest) => answer(api.POST("/api/v1/runs", { body })).then(announceRun));

export const useCancelRun = () =>
  useAction((id: string) => answer(api.POST("/api/v1/runs/{id}/cancel", { params: { path: { id } } })));

export const useRetryRun = () =>
  useAction((id: string) => answer(api.POST("/api/v1/runs/{id}/retry", { params: { path: { id } } })));

export const useDropView = () =>
  useAction((name: string) => answer(api.DELETE("/api/v1/views/{name}", { params: { path: { name } } })));

export const useRunSchedule = () =>
  useAction((name: string) =>
    answer(api.POST("/api/v1/schedules/{name}/run", { params: { path: { name } } })).then(announceRun),
  );

export const useDeleteSchedule = () =>
  useAction((name: string) => answer(api.DELETE("/api/v1/schedules/{name}", { params: { path: { name } } })));

/** Saves a schedule, unless it was modified after the timestamp `changed`. Without `changed`, it must be new. */
export function storeSchedule({ name, body, changed }: { name: string; body: ScheduleRequest; changed?: string }) {
  const headers = changed ? { "If-Match": `"${changed}"` } : { "If-None-Match": "*" };
  return answer(api.PUT("/api/v1/schedules/{name}", { params: { path: { name } }, body, headers }));
}

export const useStoreSchedule = () => useAction(storeSchedule);
