// The five functions of a cartridge, over the methods of globalThis.arcadeGame.
// This runs in QuickJS: once while the game is packed, up to the pair that it
// returns, and from that snapshot for every call.

/**
 * @typedef {object} Settings
 * @property {string} slug
 * @property {string} file The name of the rules, for messages.
 * @property {string} source
 * @property {{role: string, team?: string}[]} seats
 * @property {number} tickMs 0 in a game without ticks.
 * @property {number} ticksPerTurn How many ticks a ladder's turn lasts.
 * @property {number} choices How many legal actions a ladder's entry can pick by their index.
 * @property {number} copies How many times to evaluate the rules ahead, for the snapshot.
 * @property {string[]} codes The rejections that the rules may give.
 */

/**
 * One match. Its state and prepared value stay as text, so that each method
 * parses a copy of its own. So does what never changes, since QuickJS is slow to write JSON.
 * @typedef {object} Match
 * @property {Header} head
 * @property {string} terms The header's id, seats and maxTurns.
 * @property {string} board
 * @property {string} state
 * @property {string} prepared
 */

/**
 * @typedef {object} Header
 * @property {string} id
 * @property {string[]} seats
 * @property {number} maxTurns
 * @property {number} turn
 * @property {number} ticks
 * @property {number} elapsedMs
 * @property {number} stateSequence
 * @property {number} eventSequence
 * @property {any} result
 */

/**
 * @param {Settings} settings
 * @param {() => void} refuel Restores the allowance of work.
 */
// eslint-disable-next-line no-unused-vars -- The packer appends the call.
function start(settings, refuel) {
  "use strict";
  const { parse, stringify } = JSON;
  const { rawJSON } = /** @type {any} */ (JSON);
  const { assign, keys, freeze, values, defineProperty } = Object;
  const { isArray } = Array;
  const world = /** @type {Record<string, any>} */ (globalThis);
  const MAX_VALUE = 192 * 1024;
  /** An action up to this long goes into a delta as it is. */
  const SHORT_ACTION = 128;

  class Refusal {
    /** @param {string} code @param {string} message */
    constructor(code, message) {
      this.code = code;
      this.message = message;
    }
  }

  // Calling the rules.

  /** The method in progress, which is to blame for whatever is thrown. */
  let running = "loading";
  let preparedText = "null";
  /** @type {any} Undefined until the rules read it. */
  let prepared;

  /** @param {any} value @returns {any} */
  function deepFreeze(value) {
    if (typeof value === "object" && value !== null) values(freeze(value)).forEach(deepFreeze);
    return value;
  }

  Math.random = () => {
    throw new Error("Math.random is not available: draw from the seed that initialize is given");
  };
  freeze(Math);
  defineProperty(world, "arcadePrepared", { get: () => (prepared ??= deepFreeze(parse(preparedText))) });
  // The built-ins move to a prototype, so that what the rules add is quick to list.
  const builtIns = Object.create(Object.getPrototypeOf(world));
  for (const [name, property] of Object.entries(Object.getOwnPropertyDescriptors(world))) {
    if (property.configurable) defineProperty(builtIns, name, property);
  }
  Object.setPrototypeOf(world, builtIns);
  for (const name of Object.getOwnPropertyNames(builtIns)) delete world[name];

  /** @type {() => void} */
  let evaluate;
  try {
    evaluate = (0, eval)(`(function(){"use strict";${settings.source}\n})`);
  } catch (error) {
    if (settings.copies > 0 && !(error instanceof SyntaxError)) throw error; // It may fit without the copies' bound.
    evaluate = () => {
      throw error;
    };
  }
  settings.source = "";

  /** The globals of evaluations made ahead. Each serves one method of a call. @type {object[]} */
  const unused = [];
  try {
    while (unused.length < settings.copies && prepared === undefined) {
      evaluate();
      unused.push({ ...world });
      for (const added of keys(world)) delete world[added];
    }
  } catch {
    // Those that fitted will do. A mistake in the rules is thrown again in each call.
  }
  if (prepared !== undefined) [unused.length, prepared] = [0, undefined]; // They differ from match to match.

  /**
   * Takes a fresh evaluation of the rules, so that no variable outlives a method.
   * @param {Match} match @param {string} name
   * @returns {any} The method, or undefined for an optional one that is missing.
   */
  function method(match, name) {
    if (match.prepared !== preparedText) [preparedText, prepared] = [match.prepared, undefined];
    running = name;
    refuel();
    for (const added of keys(world)) delete world[added];
    if (unused.length > 0) assign(world, unused.pop());
    else evaluate();
    const found = world.arcadeGame?.[name];
    if (typeof found === "function") return found;
    if (name !== "prepare" && name !== "spectate") throw new TypeError(`globalThis.arcadeGame.${name} must be a function`);
  }

  /** @param {any} value @param {string} what */
  function text(value, what) {
    const json = stringify(value);
    if (json === undefined || value instanceof Promise) throw new TypeError(`${what} must be a JSON value`);
    if (json.length > MAX_VALUE) throw new RangeError(`${what} is over 192 KiB of JSON`);
    return json;
  }

  /** @param {number} n @param {number} width */
  const pad = (n, width) => String(Math.floor(n)).padStart(width, "0");

  let lastTime = { ms: 0, spelt: "1970-01-01T00:00:00.000Z" };

  /** A match lasts less than a month. @param {number} ms */
  function timeAt(ms) {
    if (ms === lastTime.ms) return lastTime.spelt;
    const clock = `${pad((ms / 3600000) % 24, 2)}:${pad((ms / 60000) % 60, 2)}:${pad((ms / 1000) % 60, 2)}`;
    lastTime = { ms, spelt: `1970-01-${pad(1 + ms / 86400000, 2)}T${clock}.${pad(ms % 1000, 3)}Z` };
    return lastTime.spelt;
  }

  /** @param {Header} head @param {number} seat */
  function context({ id, seats, stateSequence, eventSequence, elapsedMs }, seat) {
    return { matchId: id, seatId: seats[seat], stateSequence, eventSequence, authoritativeTime: timeAt(elapsedMs), elapsedMs };
  }

  // One match.

  /** @param {any} board @param {string} seed @param {number} maxTurns @param {any} [live] @returns {Match} */
  function open(board, seed, maxTurns, live) {
    if (typeof board !== "object" || board === null) throw new Refusal("NO_MAP", "a match needs a board");
    if (typeof board.id !== "string" || board.players !== settings.seats.length) {
      throw new Refusal("MAP_BAD_SHAPE", `a board needs an id, and players must be ${settings.seats.length}`);
    }
    /** @type {Header} */
    const head = {
      id: live?.match_id ?? "mat_ladder00",
      seats: live?.seat_ids ?? settings.seats.map((_, i) => `sea_player_${i + 1}`),
      maxTurns, turn: 0, ticks: 0, elapsedMs: 0, stateSequence: 0, eventSequence: 1, result: null,
    };
    const match = { head, terms: stringify([head.id, head.seats, maxTurns]), board: stringify(board), state: "", prepared: "null" };
    const roster = settings.seats.map((seat, i) => ({ seatId: head.seats[i], ...seat }));
    const init = stringify({ matchId: head.id, seed: live?.seed ?? seed, configuration: board.configuration ?? {}, roster });
    for (const name of ["validateAction", "applyAction", "observe", "result"]) method(match, name);
    if (settings.tickMs) method(match, "tick");
    match.prepared = text(method(match, "prepare")?.(parse(init)) ?? null, "the prepared value");
    match.state = text(method(match, "initialize")(parse(init)), "the state");
    return match;
  }

  /** @param {Match} match @param {any} transition @param {string[]} events */
  function advance(match, transition, events) {
    if (typeof transition !== "object" || transition === null) throw new TypeError("it must return {state, events}");
    match.state = text(transition.state, "the state");
    const raised = transition.events ?? [];
    if (!isArray(raised) || raised.length > 256) throw new TypeError("events must be a list of at most 256");
    if (raised.length > 0) events.push(text(raised, "the list of events").slice(1, -1));
    match.head.stateSequence++;
    match.head.eventSequence += raised.length;
    const result = method(match, "result")(parse(match.state)) ?? null;
    match.head.result = result === null ? null : parse(text(result, "the result"));
  }

  /**
   * @param {Match} match @param {number} seat @param {any} action @param {string[]} events
   * @param {(json: string) => any} read Makes each method's copy of the action.
   * @returns {{code: string, detail: string} | null} The verdict, or null if it is played.
   */
  function act(match, seat, action, events, read = parse) {
    const copy = stringify(action);
    const verdict = method(match, "validateAction")(parse(match.state), read(copy), context(match.head, seat));
    if (typeof verdict === "string") return { code: "NOT_LEGAL", detail: verdict.slice(0, 500) };
    if (verdict !== null && verdict !== undefined && verdict !== true) {
      if (typeof verdict !== "object" || isArray(verdict)) throw new TypeError("it must return null, true, a string or {code, detail}");
      return { code: settings.codes.includes(verdict.code) ? verdict.code : "NOT_LEGAL", detail: String(verdict.detail ?? "").slice(0, 500) };
    }
    advance(match, method(match, "applyAction")(parse(match.state), read(copy), context(match.head, seat)), events);
    return null;
  }

  /** @param {Match} match @param {number} deltaMs @param {string[]} events */
  function tick(match, deltaMs, events) {
    const { head } = match;
    const { id: matchId, stateSequence, eventSequence, elapsedMs } = head;
    const moment = { matchId, tick: ++head.ticks, stateSequence, eventSequence, elapsedMs, deltaMs };
    head.elapsedMs += deltaMs;
    advance(match, method(match, "tick")(parse(match.state), moment), events);
  }

  /** @param {Match} match */
  const isDone = ({ head }) => head.result !== null || head.turn >= head.maxTurns;

  /** @param {Match} match @returns {Match} */
  const copyOf = (match) => ({ ...match, head: { ...match.head } });

  /**
   * @param {Match} match @param {number} seat @param {any} action @param {(json: string) => any} [read]
   * @returns {Match | string} The match after the action, or why it was not played.
   */
  function playOnCopy(match, seat, action, read) {
    const after = copyOf(match);
    const verdict = act(after, seat, action, [], read);
    return verdict === null ? after : verdict.detail || verdict.code;
  }

  /**
   * Is playOnCopy for an action that the rules did not list, and may throw on. That is
   * a rejection, in words of our own, since theirs may tell what the seat cannot see.
   * @param {Match} match @param {number} seat @param {any} action @param {(json: string) => any} [read]
   */
  function attempt(match, seat, action, read) {
    try {
      return playOnCopy(match, seat, action, read);
    } catch {
      return `the rules' ${running} fails on this action`;
    }
  }

  /** The keys that were read of a value, each with those read of its own. @typedef {Map<string, any>} Reads */

  /** @param {any} value @param {Reads} reads @returns {any} The value, which now records what is read of it. */
  function watched(value, reads) {
    if (typeof value !== "object" || value === null) return value;
    return new Proxy(value, {
      get(target, key) {
        refuel(); // The rules have done this work within their budget already.
        if (typeof key !== "string" || !Object.hasOwn(target, key)) return target[key];
        if (!reads.has(key)) reads.set(key, new Map());
        return watched(target[key], reads.get(key));
      },
    });
  }

  /** @param {any} value @param {Reads} reads @returns {any} The parts of the value that were read. */
  function partsRead(value, reads) {
    if (typeof value !== "object" || value === null) return value;
    const parts = isArray(value) ? [] : Object.create(null);
    for (const [key, inner] of reads) {
      refuel();
      if (!isArray(value) || key !== "length") parts[key] = partsRead(value[key], inner);
    }
    return parts;
  }

  /**
   * Shortens an action to what the rules read of it, if that alone leads to the same match.
   * @param {Match} before @param {number} seat @param {any} action @param {Match} after
   */
  function shorten(before, seat, action, after) {
    const { length } = stringify(action);
    if (length <= SHORT_ACTION || typeof action !== "object") return action;
    /** @type {Reads} */
    const reads = new Map();
    attempt(before, seat, action, (json) => watched(parse(json), reads));
    const short = partsRead(action, reads);
    const again = stringify(short).length < length ? attempt(before, seat, short) : "";
    return typeof again !== "string" && again.state === after.state && stringify(again.head) === stringify(after.head) ? short : action;
  }

  /**
   * Plays a ladder's turn: each seat's action in order, and then the ticks. A whole
   * number stands for the legal action of that index, as the seat saw them.
   *
   * Without ticks, a seat that does not move can hold the match up, so an action that is not
   * played is a strike, unless it was legal until another seat's action of the same turn.
   * @param {Match} match @param {any[]} answers
   * @param {(seat: number, message: string, strike: boolean) => void} [report] Absent when a replay is decoded.
   * @returns {any[]} What the delta keeps of each answer: null for one that was not played.
   */
  function playTurn(match, answers, report) {
    const start = copyOf(match);
    const strikes = !settings.tickMs;
    const actions = settings.seats.map((_, seat) => (Number.isInteger(answers[seat]) ? parse(see(match, seat).legal)[answers[seat]] : answers[seat]));
    const kept = actions.map((action, seat) => {
      const indexed = Number.isInteger(answers[seat]);
      if (isDone(match)) return null;
      if ((action ?? null) === null) {
        if (indexed || strikes) report?.(seat, indexed ? "legal_actions has no such index" : "null is no action", strikes);
        return null;
      }
      const after = indexed ? playOnCopy(match, seat, action) : attempt(match, seat, action);
      if (typeof after === "string") {
        const overtaken = () => match.state !== start.state && typeof attempt(start, seat, action) !== "string";
        report?.(seat, after.toWellFormed(), strikes && !indexed && !overtaken());
        return null;
      }
      const keep = report && !indexed ? shorten(match, seat, action, after) : answers[seat];
      assign(match, after);
      return keep;
    });
    for (let i = 0; settings.tickMs && i < settings.ticksPerTurn && !isDone(match); i++) tick(match, settings.tickMs, []);
    match.head.turn++;
    return kept;
  }

  /** @param {Match} match @param {number} seat */
  function see(match, seat) {
    const seen = method(match, "observe")(parse(match.state), match.head.seats[seat], context(match.head, seat));
    if (!isArray(seen?.legalActions) || seen.legalActions.length > 512) {
      throw new TypeError("it must return {visibleState, legalActions}, with at most 512 actions");
    }
    const feedback = (seen.feedback ?? null) === null ? "" : `,"feedback":${text(seen.feedback, "feedback")}`;
    return { state: text(seen.visibleState, "visibleState"), legal: text(seen.legalActions, "legalActions"), count: seen.legalActions.length, feedback };
  }

  /** @param {Match} match */
  function publicView(match) {
    const spectate = method(match, "spectate");
    return spectate ? text(spectate(parse(match.state)) ?? null, "the public view") : "null";
  }

  /** Ranks follow standings if the result has them, and else its winner. @param {Match} match */
  function standing({ head: { result, seats } }) {
    const rows = seats.map((id) => (isArray(result?.standings) ? result.standings.find((/** @type {any} */ s) => s?.seatId === id) : null));
    const scores = rows.map((row, i) =>
      Number.isSafeInteger(Math.round(row?.score)) ? Math.round(row.score) : Number(result?.winnerSeatId === seats[i]),
    );
    const order = rows.every((row) => Number.isFinite(row?.rank)) ? rows.map((row) => row.rank) : scores.map((score) => -score);
    return { scores, ranks: order.map((own) => 1 + order.filter((other) => other < own).length) };
  }

  // Waves. A wave_state has five lines for each match.

  /** @param {Match[]} wave */
  function pack(wave) {
    let lines = "";
    for (const { head: h, terms, board, state, prepared } of wave) {
      const progress = `[${h.turn},${h.ticks},${h.elapsedMs},${h.stateSequence},${h.eventSequence},${stringify(h.result)}]`;
      lines += `${terms}\n${progress}\n${board}\n${state}\n${prepared}\n`;
    }
    return stringify(`${lines}.`);
  }

  /** @param {any} request @returns {Match[]} */
  function unpack(request) {
    if (typeof request.wave_state !== "string") throw new Refusal("NO_STATE", "wave_state must be a string");
    const lines = request.wave_state.split("\n");
    const wave = [];
    try {
      for (let i = 0; i + 5 < lines.length; i += 5) {
        const { 0: id, 1: seats, 2: maxTurns } = parse(lines[i]);
        const { 0: turn, 1: ticks, 2: elapsedMs, 3: stateSequence, 4: eventSequence, 5: result } = parse(lines[i + 1]);
        if (!isArray(seats)) break;
        const head = { id, seats, maxTurns, turn, ticks, elapsedMs, stateSequence, eventSequence, result };
        wave.push({ head, terms: lines[i], board: lines[i + 2], state: lines[i + 3], prepared: lines[i + 4] });
      }
    } catch {
      wave.length = 0;
    }
    if (wave.length === 0 || lines[5 * wave.length] !== ".") throw new Refusal("BAD_STATE", "wave_state is not one that this cartridge made");
    return wave;
  }

  /** What observe answers in live play, without its braces. @param {Match} match @param {any} live */
  function liveViews(match, live) {
    const views = match.head.seats.map((_, seat) => {
      const seen = see(match, seat);
      return `{"m":0,"seat":${seat},"view":${seen.state},"legal_actions":${seen.legal}${seen.feedback}}`;
    });
    return live.unwatched ? `"views":[${views}]` : `"views":[${views}],"spectators":[{"m":0,"view":${publicView(match)}}]`;
  }

  /** @param {Match} match @param {any} live @param {string[]} events */
  function liveAnswer(match, live, events) {
    const views = live.observe ? `,${liveViews(match, live)}` : "";
    return `"state":${match.state},"result":${stringify(match.head.result)},"events":[${events}]${views}`;
  }

  /** @param {any} value @param {number} otherwise */
  const count = (value, otherwise) => (Number.isInteger(value) && value >= 0 ? value : otherwise);

  /** Reads a request again with its large numbers as they were spelt, since a double cannot hold them all. @param {string} input */
  const parseExactly = (input) =>
    parse(input, (_, value, /** @type {any} */ origin = {}) => (typeof value === "number" && Math.abs(value) >= 2 ** 53 ? rawJSON(origin.source) : value));

  /** @param {any} seed @param {() => any} exact */
  const seedText = (seed, exact) => (typeof seed === "number" && seed >= 2 ** 53 ? stringify(exact()) : String(count(seed, 0)));

  /** @param {Match[]} wave @param {any} list @returns {any[][]} Each match's actions, by seat. */
  function deal(wave, list) {
    if (!isArray(list)) throw new Refusal("NO_ACTIONS", "actions must be an array");
    const dealt = wave.map((match) => (isDone(match) ? [] : match.head.seats.map(() => null)));
    if (list.some((entry) => typeof entry === "object" && entry !== null && !isArray(entry))) {
      for (const entry of list) {
        if (!wave[count(entry?.m, -1)]?.head.seats[count(entry.seat, -1)]) throw new Refusal("BAD_ACTION", "an action names no seat of this wave");
        dealt[entry.m][entry.seat] = entry.action ?? null;
      }
      return dealt;
    }
    if (list.length !== dealt.flat().length) throw new Refusal("BAD_ACTION", `there are ${list.length} actions for ${dealt.flat().length} views`);
    let next = 0;
    return dealt.map((seats) => seats.map(() => list[next++]));
  }

  /** One transition or a few, in order: the actions, and then a tick if time has passed. @param {Match} match @param {any} request */
  function liveStep(match, { actions, live }) {
    /** @type {string[]} */
    const events = [];
    const verdicts = actions.map((/** @type {any} */ entry) => act(match, entry.seat, entry.action, events));
    if (live.elapsed_ms > 0) tick(match, live.elapsed_ms, events);
    if (verdicts.length === 1 && verdicts[0] !== null) live.observe = false;
    return `{"wave_state":${pack([match])},"verdicts":${stringify(verdicts)},${liveAnswer(match, live, events)}}`;
  }

  /** @param {Match} match */
  function frame(match) {
    const { scores, ranks } = standing(match);
    const state = method(match, "spectate") ? publicView(match) : match.state;
    return `{"turn":${match.head.turn},"done":${isDone(match)},"score":[${scores}],"ranks":[${ranks}],"state":${state}}`;
  }

  /** @type {Record<string, (request: any, input: string) => string>} */
  const functions = {
    worldgen(request, input) {
      if (!isArray(request.seeds) || request.seeds.length === 0) throw new Refusal("NO_SEEDS", "seeds must be an array with a seed for each match");
      /** @type {any} */
      let exact;
      const wave = request.seeds.map((/** @type {any} */ seed, /** @type {number} */ m) => {
        const spelt = seedText(seed, () => (exact ??= parseExactly(input)).seeds[m]);
        return open(request.maps?.[m] ?? request.map, spelt, count(request.max_turns, 1000), request.live);
      });
      const seats = settings.seats.length;
      if ((request.players ?? seats) !== seats) throw new Refusal("PLAYER_COUNT", `this game seats ${seats}`);
      const ids = stringify(wave.map((/** @type {Match} */ match) => parse(match.board).id));
      const live = request.live ? `,${liveAnswer(wave[0], request.live, [])}` : "";
      return `{"wave_state":${pack(wave)},"matches":${wave.length},"seats":${seats},"map_ids":${ids}${live}}`;
    },

    observe(request, input) {
      const wave = unpack(request);
      if (request.live) return `{${liveViews(wave[0], request.live)}}`;
      const refs = isArray(request.refs) ? parseExactly(input).refs : [];
      const views = wave.flatMap((match, m) =>
        (isDone(match) ? [] : match.head.seats).map((id, seat) => {
          const seen = see(match, seat);
          const choices = [...Array(Math.min(seen.count, settings.choices)).keys()];
          const view = `{"to_move":${seen.count > 0},"choices":[${choices}],"seat_id":"${id}","state":${seen.state},"legal_actions":${seen.legal}${seen.feedback}}`;
          const ref = refs.find((/** @type {any} */ r) => r?.m === m && r.seat === seat);
          return `{"m":${m},"seat":${seat},"view":${view}${ref ? `,"ref":${stringify(ref)}` : ""}}`;
        }),
      );
      return `{"views":[${views}]}`;
    },

    step(request) {
      const wave = unpack(request);
      if (request.live) return liveStep(wave[0], request);
      const actions = deal(wave, request.actions);
      const playing = [...wave.keys()].filter((m) => !isDone(wave[m]));
      /** @type {object[]} */
      const faults = [];
      const deltas = playing.map((m) => {
        const t = wave[m].head.turn;
        return { m, t, a: playTurn(wave[m], actions[m], (seat, message, strike) => faults.push({ m, seat, message, strike })) };
      });
      const ended = playing.filter((m) => isDone(wave[m]));
      return `{"wave_state":${pack(wave)},"done":[${wave.map(isDone)}],"ended":[${ended}],"replay_delta":${stringify(deltas)},"faults":${stringify(faults)}}`;
    },

    finish(request) {
      const results = unpack(request).map((match, m) => {
        const { result, turn } = match.head;
        const board = parse(match.board);
        const reason = result === null ? "turn_limit" : typeof result.outcome === "string" ? result.outcome.slice(0, 64) : "complete";
        return { m, ...standing(match), reason, turns: turn, done: isDone(match), map_id: board.id, map: isDone(match) ? board : null };
      });
      return stringify({ results });
    },

    "replay-decode"({ payload, turn, from, to }, input) {
      let match;
      try {
        match = open(payload?.map, seedText(payload?.seed, () => parseExactly(input).payload.seed), count(payload?.max_turns, 1000));
      } catch (error) {
        throw error instanceof Refusal ? new Refusal("BAD_REPLAY", `${error.code}: ${error.message}`) : error;
      }
      const ranged = (from ?? to ?? null) !== null;
      const bounds = ranged ? [count(from, 0), count(to, 2 ** 31)] : [count(turn, 0)];
      const [first, last] = [Math.min(...bounds), Math.max(...bounds)];
      const frames = [];
      for (const delta of isArray(payload.deltas) ? payload.deltas : []) {
        if (isDone(match) || match.head.turn === last) break;
        if (delta?.t !== match.head.turn) continue;
        if (match.head.turn >= first) frames.push(frame(match));
        playTurn(match, isArray(delta.a) ? delta.a : []);
      }
      frames.push(frame(match));
      return ranged ? `{"from":${first},"to":${match.head.turn},"frames":[${frames}]}` : `{"frame":${frames[0]}}`;
    },
  };
  const byName = new Map(keys(functions).map((label) => [`tb.${settings.slug}.${label}`, functions[label]]));

  /** @param {string} name @param {string} input */
  function invoke(name, input) {
    let request;
    try {
      request = parse(input) ?? {};
    } catch {
      throw new Refusal("BAD_INPUT_JSON", "the input is not JSON");
    }
    const found = byName.get(name);
    if (!found) throw new Refusal("UNKNOWN_FUNCTION", `there is no function ${name}`);
    return found(request, input);
  }

  /** @param {any} thrown */
  function explain(thrown) {
    /** @param {boolean} internal @param {string} code @param {string} message */
    const error = (internal, code, message) => String.fromCharCode(Number(internal), code.length) + code + message.slice(0, 1000).toWellFormed();
    if (thrown instanceof Refusal) return error(thrown.code === "BAD_INPUT_JSON", thrown.code, thrown.message);

    const place = /<input>:(\d+)/.exec(String(thrown?.stack));
    const where = `${settings.file}${place ? `:${place[1]}` : ""}: ${thrown instanceof SyntaxError ? "" : `${running}: `}`;
    const message = String(thrown);
    if (message === "InternalError: interrupted") return error(true, "RULES_EXHAUSTED", `${where}ran past its budget of work (runtime.timeoutMs)`);
    if (thrown === null || message.endsWith("out of memory")) return error(true, "RULES_EXHAUSTED", `${where}ran out of memory (runtime.memoryMiB)`);
    if (message.endsWith("call stack size exceeded")) return error(true, "RULES_EXHAUSTED", `${where}recursed too deeply`);
    return error(true, "RULES_FAILED", where + message);
  }

  return [invoke, explain];
}
