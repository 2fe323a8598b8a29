// The bot's side of the gRPC stream to the referee. proto/doubloon/v1/referee.proto describes every message.

const { createHash } = require("node:crypto");
const { readFileSync } = require("node:fs");
const path = require("node:path");
const grpc = require("@grpc/grpc-js");
const protoLoader = require("@grpc/proto-loader");

const PROTOCOL_VERSION = 1;
const GAMES_AT_ONCE = 256;
// The referee charges a reply's time to its last answer, so a reply is sent once this much time has passed.
const REPLY_AFTER_MS = 5;

/** Plays until the referee has no more games. `bots` has a class for each game's name. */
function run(bots) {
  const { DOUBLOON_REFEREE: address, DOUBLOON_TOKEN: token, DOUBLOON_PARAMS: params } = process.env;
  const games = Object.keys(bots);
  if (!address || !token) {
    fail(`This bot needs a referee. To play a match: doubloon match ${games[0]} "${__dirname}" heuristic`);
  }
  const stream = connect(address, token);
  const outstanding = [];
  let dispatcher;
  stream.on("data", ({ welcome, batch }) => {
    if (welcome) {
      dispatcher = new Dispatcher(bots[welcome.game], welcome, JSON.parse(params || "{}"));
    } else if (batch) {
      outstanding.push(...batch.requests);
      stream.write({ reply: { answers: answerRequests(dispatcher, outstanding) } });
    }
  });
  stream.on("error", (error) => fail(`The stream to the referee at ${address} ended: ${error.details}`));
  stream.on("end", () => stream.end());
  const ignoresEvents = !Object.values(bots).some((Bot) => Bot.prototype.observe);
  stream.write({ hello: { protocolVersion: PROTOCOL_VERSION, games, gamesAtOnce: GAMES_AT_ONCE, ignoresEvents } });
}

function connect(address, token) {
  const definition = protoLoader.loadSync("doubloon/v1/referee.proto", {
    includeDirs: [path.join(__dirname, "proto")],
    defaults: true,
    enums: String,
    longs: Number,
    oneofs: true,
  });
  const { RefereeService } = grpc.loadPackageDefinition(definition).doubloon.v1;
  const options = { "grpc.enable_http_proxy": 0, "grpc.max_receive_message_length": -1 };
  const metadata = new grpc.Metadata();
  metadata.set("authorization", `Bearer ${token}`);
  return new RefereeService(address, credentials(process.env.DOUBLOON_TLS), options).play(metadata);
}

function credentials(setting) {
  if (!setting) return grpc.credentials.createInsecure();
  return grpc.credentials.createSsl(setting === "system" ? null : readFileSync(setting));
}

/** Answers one or more requests from the front of `outstanding`, and returns the answers. */
function answerRequests(dispatcher, outstanding) {
  const answers = [];
  const started = performance.now();
  do {
    const request = outstanding.shift();
    const asked = performance.now();
    let move;
    try {
      move = dispatcher.answer(request);
    } catch (error) {
      move = { failure: { kind: "FAULT_KIND_EXCEPTION", message: String(error?.stack ?? error) } };
    }
    const thinkMicros = Math.round((performance.now() - asked) * 1000);
    answers.push({ gameId: request.gameId, sequence: request.sequence, thinkMicros, ...move });
  } while (outstanding.length > 0 && performance.now() - started < REPLY_AFTER_MS);
  return answers;
}

/** Keeps a bot instance for each open game, and passes each request to the right one. */
class Dispatcher {
  constructor(Bot, welcome, params) {
    this.open = new Map();
    const table = { seats: welcome.seats, rules: welcome[welcome.rules] };
    this.newBot = (seed) => new Bot({ ...table, params: structuredClone(params), random: seededRandom(seed) });
  }

  answer(request) {
    const { gameId, subject } = request;
    const over = subject === "result";
    if (!over && !this.open.has(gameId)) this.open.set(gameId, this.newBot(request.seed));
    const bot = this.open.get(gameId);
    if (over) this.open.delete(gameId);
    for (const event of request.events) bot?.observe?.(event);
    if (!over) return { [subject]: bot.move(request[subject]) };
    bot?.gameOver?.(request.result);
    return {};
  }
}

/** Returns a seeded replacement for Math.random, which cannot be seeded itself. */
function seededRandom(seed) {
  let draws = 0;
  return () => createHash("sha256").update(`${seed}/${draws++}`).digest().readUInt32BE() / 2 ** 32;
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

module.exports = { run };
