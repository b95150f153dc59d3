// How components ask the engine, and keep its answers current.
import { signal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Api, Change } from "../engine/api";
import { type Problem, problemOf } from "../engine/protocol";
import { queue } from "../engine/queue";
import { complain } from "./toast";
import { send } from "./transport";

export type Reply<M extends keyof Api> = Awaited<ReturnType<Api[M]>>;

/** Rejects with an error that is a `Problem` too. */
export async function ask<M extends keyof Api>(method: M, ...given: Parameters<Api[M]>): Promise<Reply<M>> {
  const answer = await send({ method, given });
  if (answer.warning) complain(answer.warning);
  if ("problem" in answer) throw Object.assign(new Error(), answer.problem);
  return answer.value as Reply<M>;
}

/** Undefined only until the first answer, before which nothing is rendered. */
export const overview = signal<Reply<"overview">>(undefined as never);

export async function refresh(): Promise<void> {
  overview.value = await ask("overview");
}

const inTurn = queue();

/** For a question that changes something: all that is on the page is then asked for again. */
export const tell = <M extends keyof Api>(method: M, ...given: Parameters<Api[M]>): Promise<Reply<M>> =>
  inTurn<Reply<M>>(async (): Promise<Reply<M>> => {
    const reply = await ask(method, ...given);
    await refresh();
    return reply;
  });

/** A click on Run also leaves a field, whose change must be in force before anything is sent. */
export const changesSaved = (): Promise<void> => inTurn(async () => undefined);

export const change = (...given: Change): Promise<void> => tell("change", ...given);

export interface Asked<T> {
  /** The last good answer, which stays while the next is on its way. */
  data?: T;
  problem?: Problem;
  /** Whether it answers the question as it now stands. */
  isFresh: boolean;
}

/** Keeps an answer current. One question is out at a time, so fast typing never builds a backlog. */
export function useAsk<M extends keyof Api>(method: M, given: Parameters<Api[M]> | null): Asked<Reply<M>> {
  const [key, version] = [JSON.stringify(given), overview.value];
  const [state, setState] = useState<{ data?: Reply<M>; problem?: Problem; key?: string }>({});
  const submit = useLatest(async (wanted: { given: Parameters<Api[M]>; key: string }) => {
    const outcome = await ask(method, ...wanted.given).then(
      (data) => ({ data }),
      (error) => ({ problem: problemOf(error) }),
    );
    setState(({ data }) => ({ data, ...outcome, key: wanted.key }));
  });
  useEffect(() => void (given && submit({ given, key })), [key, version]);
  return { data: state.data, problem: state.problem, isFresh: state.key === key };
}

/** Gives a function that runs `work`, one at a time, and skips all but the last of the values that wait. */
export function useLatest<T>(work: (value: T) => Promise<unknown>): (value: T) => Promise<void> {
  const line = useRef({ waiting: [] as T[], isRunning: false }).current;
  useEffect(() => () => void line.waiting.pop(), []);
  return async (value) => {
    line.waiting = [value];
    if (line.isRunning) return;
    line.isRunning = true;
    while (line.waiting.length > 0) await work(line.waiting.pop() as T);
    line.isRunning = false;
  };
}

/** Runs what a person asked for, and keeps what went wrong to be shown beside it. */
export function useAction() {
  const [state, setState] = useState<{ isBusy: boolean; problem?: Problem }>({ isBusy: false });
  async function run(work: () => Promise<unknown>): Promise<boolean> {
    setState(({ problem }) => ({ isBusy: true, problem }));
    const problem = await work().then(() => undefined, problemOf);
    setState({ isBusy: false, problem });
    return !problem;
  }
  return { ...state, run };
}
