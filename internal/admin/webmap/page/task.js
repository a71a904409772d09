import { ApiError, sleep } from './api.js';

/** A job that makes requests, of which only one run matters at a time. */
export class Task {
  #run;
  #onError;
  #pause;
  #controller = null;
  #again = false;

  /** Run is given an AbortSignal. Pause is the least time between two runs that refresh starts. */
  constructor(run, onError, pause = 0) {
    this.#run = run;
    this.#onError = onError;
    this.#pause = pause;
  }

  /** Abandons the current run, whose answer is no longer wanted. */
  cancel() {
    this.#controller?.abort();
    this.#controller = null;
    this.#again = false;
  }

  /** Abandons the current run and starts another. */
  async restart() {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    try {
      await this.#run(signal);
    } catch (error) {
      if (!(error instanceof ApiError)) reportError(error);
      else if (!signal.aborted) this.#onError(error);
    }
    await sleep(this.#pause);
    if (signal.aborted) return;
    this.#controller = null;
    if (this.#again) this.restart();
  }

  /** Runs once more after the current run, so that a stream of calls cannot starve the answers. */
  refresh() {
    if (this.#controller) this.#again = true;
    else this.restart();
  }
}
