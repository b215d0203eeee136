// Keep up with a table, whatever happens to the connection.
//
// All news is fetched. A socket only rings when there is some, and the page asks on a timer while
// there is no socket, as behind a proxy that passes none.

import { insist, isShared, PATIENCE, request } from "../api.js";
import { ticketFor } from "../memory.js";

const POLL = 1000;
/** The server rings at least every 10 seconds. */
const LONGEST_SILENCE = 15000;
const LONGEST_REDIAL = 30000;

/** The table and all its events, as this browser's seat sees them or, with a token, as that does. */
export const readRecord = (id, token = ticketFor(id)?.token) =>
  request("GET", `tables/${id}/record`, { token, patience: 4 * PATIENCE });

export class Feed {
  #socket = null;
  #silence = null;
  #redial = POLL;
  #isStale = true;
  #isStopped = !isShared;
  #wake = () => {};

  /**
   * `onOutage` hears of each failure to reach the server, and null once it is back.
   * `token()` says whose view to follow, if not that of this browser's seat at the table.
   */
  constructor(table, signal, { onNews, onOutage, onRefusal, token }) {
    this.token = token ?? (() => ticketFor(table.id)?.token);
    Object.assign(this, { id: table.id, seen: table.last_event, signal, onNews, onOutage });
    signal.addEventListener("abort", () => this.#stop());
    addEventListener("online", () => this.refresh(), { signal });
    document.addEventListener("visibilitychange", () => this.refresh(), { signal });
    this.#dial();
    this.#follow().catch((error) => {
      this.#stop();
      if (!signal.aborted) onRefusal(error);
    });
  }

  refresh() {
    this.#isStale = true;
    this.#wake();
  }

  async #follow() {
    const { id, signal, onOutage } = this;
    while (!signal.aborted) {
      this.#isStale = false;
      const options = { token: this.token(), signal, onOutage };
      const news = await insist("GET", `tables/${id}/record?after=${this.seen}`, options);
      this.seen = news.table.last_event;
      onOutage(null);
      if (!signal.aborted) this.onNews(news);
      if (this.#isStale) continue;
      await new Promise((wake) => {
        this.#wake = wake;
        if (isShared && this.#socket?.readyState !== WebSocket.OPEN) setTimeout(wake, POLL);
      });
    }
  }

  #dial() {
    if (this.#isStopped) return;
    const address = new URL(`v1/tables/${this.id}/bell`, document.baseURI);
    const socket = (this.#socket = new WebSocket(address.href.replace(/^http/, "ws")));
    socket.onclose = () => this.#tryAgain();
    socket.onmessage = ({ data }) => {
      this.#redial = POLL;
      this.#listen();
      if (Number(data) !== this.seen) this.refresh();
    };
    this.#listen();
  }

  #listen() {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.#tryAgain(), LONGEST_SILENCE);
  }

  #tryAgain() {
    this.#hangUp();
    setTimeout(() => this.#dial(), this.#redial);
    this.#redial = Math.min(2 * this.#redial, LONGEST_REDIAL);
  }

  #stop() {
    this.#isStopped = true;
    this.#hangUp();
  }

  #hangUp() {
    clearTimeout(this.#silence);
    if (this.#socket) Object.assign(this.#socket, { onclose: null, onmessage: null }).close();
    this.#socket = null;
    this.refresh();
  }
}
