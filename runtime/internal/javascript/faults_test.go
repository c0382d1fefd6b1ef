package javascript_test

import (
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/refusal"
	"github.com/rung-ladder/rung/internal/terms"
)

func TestRefusals(t *testing.T) {
	for want, f := range map[string]files{
		`SYNTAX_ERROR bot.js:2: expected "," or ")", but found "{"`: bot("\nfunction act(view {}"),
		"SYNTAX_ERROR bot.js:1: expected":                           bot("function act(view: number) {}"),
		"SYNTAX_ERROR lib.ts:3: invalid redefinition":               {"bot.js": "require('./lib')", "lib.ts": "type A =\n1; let a\nlet a"},
		"SYNTAX_ERROR bot.js:3: expecting ')'":                      bot("import 'fs'\n\nlet r = /(/"),
		"SYNTAX_ERROR table.json is not JSON":                       {"bot.js": "import t from './table.json'", "table.json": "{a}"},
		"SYNTAX_ERROR bot.js:1: the code is nested more than 500":   bot(strings.Repeat("[", 1<<20)),
		`IMPORT_MISSING bot.js:2: cannot import "lodash": there are no npm packages, only your own files and rung, assert,`: bot("\nimport _ from 'lodash'"),
		`IMPORT_MISSING bot.js:1: cannot import "node:net": there are no npm`:                                               bot("const net = require('node:net')"),
		`IMPORT_MISSING a.js:1: cannot import "./c": the entry has a.js, bot.js`:                                            {"bot.js": "import './a'", "a.js": "export * from './c'"},
		`IMPORT_MISSING bot.js:1: cannot import "a": write "./a" for your own file`:                                         {"bot.js": "import 'a'", "a.js": ""},
		`IMPORT_MISSING bot.js:1: cannot import "../outside.js"`:                                                            bot("import '../outside.js'"),
		"PROGRAM_INVALID with big.js the scripts are over 4 MiB":                                                            {"bot.js": "import './big'", "big.js": strings.Repeat(" ", 4<<20)},
	} {
		_, err := quickJS().Load(t.Context(), f.entry())
		if refused, ok := refusal.As(err); !ok || !strings.HasPrefix(refused.Code+" "+refused.Detail, want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnotherFileIsNoRuntime(t *testing.T) {
	for _, build := range []string{"text", "\x00asm\x01\x00\x00\x00"} {
		_, err := box().LoadRuntime(t.Context(), entry.KindJavaScript, []byte(build), nil)
		if refused, ok := refusal.As(err); !ok || refused.Code != "RUNTIME_INVALID" {
			t.Errorf("%q: got %v", build, err)
		}
	}
}

func TestAnExceptionNamesItsSourceLines(t *testing.T) {
	f := files{
		"bot.ts": `import { first } from "./lib/list"
			interface View {
				ants?: number[]
			}
			enum Way {
				North,
			}
			export function act(view: View): number {
				const ant = first(view.ants!)
				return ant + Way.North
			}`,
		"lib/list.js": "\nexports.first = function first(list) {\n  return list[0]\n}",
	}
	s := play(t, f.load(t), briefTurns, "{}", `{"ants":[7]}`)
	s.want(t, "!exception 7")
	const message = "lib/list.js:3: TypeError: cannot read property '0' of undefined"
	if want := message + "\n    at first (lib/list.js:3)\n    at act (bot.ts:9)\n"; s.log != want || s.messages[0] != message {
		t.Errorf("the strike says %q, and the log\n%s\nwant\n%s", s.messages, s.log, want)
	}
}

func TestABotThatCannotStartIsToldWhyInEveryTurn(t *testing.T) {
	for want, f := range map[string]files{
		"bot.js:2: ReferenceError: oops is not defined":  bot("function act() {}\noops()"),
		"lib.js:1: RangeError: no":                       {"bot.js": "import './lib'", "lib.js": "export {}; throw new RangeError('no')"},
		"bot.js:3: Error: mine":                          bot("class Mine extends Error { constructor() { super('mine') } }\n\nthrow new Mine()"),
		"bot.js is in a cycle of imports that mixes":     {"bot.js": "import './a'", "a.js": "require('./b')", "b.js": "import './bot'"},
		"bot.js does not define a function act(view)":    bot("function Act() {}"),
		"if Act on line 2 chooses the action, rename it": bot("\nexport function Act(view) {}\nfunction far(a) {}"),
		"if choose on line 1 chooses the action":         bot("const choose = (view) => []"),
		"the act on line 2 must be at the top level":     bot("function main() {\nfunction act(view) {} }"),
		"add `function act(view)`":                       bot("let a = 1"),
		"Could not find export 'b' in module 'lib.js'":   {"bot.js": "import { b } from './lib'", "lib.js": "export const a = 1"},
		"the input does not end before the match does":   bot("require('fs').readFileSync(0)"),
		"lib.js awaits at its top level, so use import":  {"bot.js": "require('./lib')", "lib.js": "await 1"},
		"fuel before it read its first view":             bot("for (;;);"),
	} {
		s := play(t, f.load(t), terms.ProgramTerms{StartFuel: 20 * terms.FuelPerMS}, "1", "2")
		if len(s.messages) != 2 || !strings.Contains(s.messages[0], want) || s.messages[1] != s.messages[0] {
			t.Errorf("got %s and %q, want %s", s, s.messages, want)
		}
	}
}

func TestUnrulyBotsHarmOnlyThemselves(t *testing.T) {
	program := bot(evaluator).load(t)
	for code, c := range map[string]struct{ answers, said string }{
		"for (;;);": {"!fuel !fuel 1", "act was stopped"},
		"for (;;) try { for (;;); } catch {} finally {}":                   {"!fuel !fuel 1", "act was stopped"},
		"(async () => { for (;;) await null })()":                          {"!fuel !fuel 1", "act was stopped"},
		"/(a+)+b/.test('a'.repeat(99))":                                    {"!fuel !fuel 1", "act was stopped"},
		"const t = Date.now(); while (Date.now() < t + 25); 0":             {"!fuel 1 1", "ran out of fuel\n    at"},
		"new Promise((done) => setTimeout(done, 1e12))":                    {"!fuel 1 1", "waited for a timer"},
		"new Promise(() => {})":                                            {"!exception 1 1", "nothing will ever settle"},
		"Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)":     {"!exception 1 1", "Error"},
		"(function down() { down() })()":                                   {"!exception 1 1", "RangeError: Maximum call stack"},
		"new ArrayBuffer(1 << 30)":                                         {"!exception 1 1", "out of memory"},
		"const all = []; for (;;) all.push(new ArrayBuffer(1 << 20))":      {"!exception 1 1", "out of memory"},
		"for (;;) console.log('x'.repeat(9999))":                           {"!fuel !fuel 1", "bytes is left out"},
		"'x'.repeat(3000)":                                                 {"!action_size 1 1", ""},
		"process.exit(3)":                                                  {"!exit !exit !exit", "status 3"},
		"fs.readFileSync('/etc/passwd')":                                   {"!exception 1 1", "ENOENT"},
		"fs.readFileSync('../bot.js')":                                     {"!exception 1 1", "ENOENT"},
		"fs.writeFileSync('notes', '')":                                    {"!exception 1 1", "EROFS"},
		"require('net')":                                                   {"!exception 1 1", `cannot import \"net\"`},
		"[typeof fetch, typeof WebSocket, typeof callNative, process.env]": {`["undefined","undefined","undefined",{}] 1 1`, ""},
		"readline()": {"!exception 1 1", "cannot read input"},
		"[1].map(() => [2].sort.call([2, 1], () => { throw { why: 7 } }))": {"!exception 1 1", "the bot threw { why: 7 }"},
		"throw undefined": {"!exception 1 1", "the bot threw undefined"},
		"throw Object.assign(new Error(), { toString() { throw 1 } })":           {"!exception 1 1", "cannot be printed"},
		"throw Object.assign(new Error(), { toString() { for (;;); } })":         {"!fuel !fuel 1", "cannot be printed"},
		"Promise.reject(new Error('lost')), 0":                                   {"!exception 1 1", "Error: lost"},
		"(async () => { try { await Promise.reject(1) } catch { return 0 } })()": {"0 1 1", ""},
		"undefined":                  {"!exception 1 1", "it returned nothing"},
		"const a = []; a.push(a); a": {"!exception 1 1", "circular"},
	} {
		t.Run(code, func(t *testing.T) {
			s := play(t, program, briefTurns, quoted(code), `"1"`, `"1"`)
			said := strings.ReplaceAll(c.said, `\"`, `"`)
			if s.want(t, c.answers); !strings.Contains(s.log+strings.Join(s.messages, "\n"), said) {
				t.Errorf("neither %q nor the log says %q:\n%.500s", s.messages, said, s.log)
			}
		})
	}
}

func TestABotThatKeepsAllItsMemoryIsStruck(t *testing.T) {
	given := terms.ProgramTerms{MemoryBytes: 1 << 20}
	s := play(t, bot("let all; function act() { for (;;) all = { all } }").load(t), given, "1", "1", "1")
	s.want(t, "!memory !memory !memory")
}

func TestEveryKindOfRecursionEndsInAnException(t *testing.T) {
	program := bot(evaluator).load(t)
	for _, code := range []string{
		"(function down() { [1].map(down) })()",
		"(function down() { [1, 2].sort(down) })()",
		"(function down() { 'a'.replace(/a/, down) })()",
		"(function* down() { yield* down() })().next()",
		"({ get a() { return this.a } }).a",
		"new (class A { a = new A() })()",
		"const o = { valueOf: () => +o }; +o",
		"let p = {}; for (let i = 0; i < 1e5; i++) p = new Proxy(p, {}); p.a",
		"let a = []; for (let i = 0; i < 1e5; i++) a = [a]; a.flat(Infinity)",
		"let a = []; for (let i = 0; i < 1e5; i++) a = [a]; String(a)",
		"eval('{'.repeat(1e6))",
		"new RegExp('(?:'.repeat(1e6))",
	} {
		t.Run(code, func(t *testing.T) {
			playOnce(t, program, terms.ProgramTerms{}, quoted(code), `"1"`).want(t, "!exception 1")
		})
	}
	t.Run("or, in the engine's parsers, in a trap", func(t *testing.T) {
		for _, code := range []string{"JSON.parse('['.repeat(1e6))", "eval('1+('.repeat(1e5))", "eval('!'.repeat(1e6))"} {
			playOnce(t, program, terms.ProgramTerms{}, quoted(code)).want(t, "!trap")
		}
	})
	t.Run("but not too soon", func(t *testing.T) {
		const code = "let n = 0; try { (function down() { n++; down() })() } catch {}; n > 3000"
		playOnce(t, program, terms.ProgramTerms{}, quoted(code)).want(t, "true")
	})
}
