/** Real servers, and real sockets that fail on request. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { WebSocket } from "ws";
import { connect } from "../../../clients/furball_clients/web/net/index.js";

const ACCESS_FILE = join(tmpdir(), `furball-access-${process.pid}.sqlite`); // the nodes share it

export class Server {
  port = 0;
  #folder = mkdtempSync(join(tmpdir(), "furball-"));
  #flags;
  #process;

  constructor(...flags) {
    this.#flags = flags;
  }

  get address() {
    return `127.0.0.1:${this.port}`;
  }

  async start() {
    const place = ["--port", String(this.port), "--data", this.#folder, "--access-file", ACCESS_FILE];
    const flags = [...place, "--turn-seconds", "0", "--fill", "pursuit", ...this.#flags];
    this.#process = spawn(process.env.PYTHON, ["-m", "furball_cli", "serve", ...flags]);
    let log = "";
    this.#process.stderr.on("data", (text) => {
      log += text;
    });
    const { value: line } = await createInterface(this.#process.stdout)[Symbol.asyncIterator]().next();
    if (!line) throw new Error(`the server did not start: ${log}`);
    this.port = Number(/:(\d+)/.exec(line)[1]);
  }

  addToken(name) {
    const command = ["-m", "furball_cli", "token", "add", name, "--access-file", ACCESS_FILE];
    return /furball_\S+/.exec(execFileSync(process.env.PYTHON, command, { stdio: "pipe" }))[0];
  }

  async stop(signal) {
    if (this.#process.kill(signal)) await once(this.#process, "exit");
  }

  async remove() {
    await this.stop("SIGKILL");
    rmSync(this.#folder, { recursive: true });
    rmSync(ACCESS_FILE, { force: true });
  }
}

/** A stand-in for the proxy between one client and the servers: it routes by node, and can drop or stall. */
export class Network {
  sockets = [];
  received = [];
  /** The connection drops instead of delivering the first message that this picks. */
  dropOn;

  constructor(nodes) {
    const network = this;
    this.WebSocket = class extends WebSocket {
      constructor(address, subprotocol) {
        const url = new URL(address);
        url.port = nodes[url.searchParams.get("node") ?? "1"].port;
        super(url, subprotocol);
        network.sockets.push(this);
      }

      emit(name, data, ...rest) {
        if (name !== "message") return super.emit(name, data, ...rest);
        const messages = [JSON.parse(data)].flat();
        if (network.dropOn && messages.some(network.dropOn)) {
          network.dropOn = undefined;
          this.silenced = true;
          this.terminate();
        }
        if (this.silenced) return false;
        network.received.push(...messages);
        return super.emit(name, data, ...rest);
      }
    };
  }

  drop() {
    this.sockets.at(-1).terminate();
  }

  /** The socket stays open, and nothing more arrives. */
  fallSilent() {
    this.sockets.at(-1).silenced = true;
  }
}

/** Connects a client that is closed when the test ends. Returns it and its network. */
export async function connectClient(test, nodes, options = {}) {
  const network = new Network(nodes);
  const timing = { firstRetryMs: 10, longestRetryMs: 200 };
  const client = await connect(nodes[1].address, { WebSocket: network.WebSocket, ...timing, ...options });
  test.after(() => client.close());
  return [client, network];
}

export function straightOn(view) {
  return { legs: [{ forward: view.aircraft[view.seat].points }] };
}

/** Starts a match. Returns its first seat, once that has a view, and the answer to `create`. */
export async function startedMatch(client, fields = {}) {
  const created = await client.create({ scenario: "duel", ...fields });
  const seat = await client.join(created.match);
  await client.start(created);
  await seat.until(() => seat.view);
  return [seat, created];
}
