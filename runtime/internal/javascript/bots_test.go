package javascript_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/internal/terms"
)

func TestActIsFoundAsPeopleWriteIt(t *testing.T) {
	for name, f := range map[string]files{
		"plain":                bot("function act(n) { return n + 1 } // the end"),
		"constant":             bot("'use strict'\nconst act = (n) => n + 1"),
		"undeclared":           bot("act = function (n) { return n + 1 }"),
		"exported":             bot("export function act(n) { return n + 1 }"),
		"plain in a module":    bot("import rung from 'rung'\nfunction act(n) { return n + 1 }"),
		"default":              bot("export default (n) => n + 1"),
		"default object":       bot("export default { step: 1, act(n) { return n + this.step } }"),
		"module.exports":       bot("module.exports = { act: (n) => n + 1 }"),
		"exports.act":          bot("exports.act = (n) => n + 1"),
		"exported function":    bot("module.exports = (n) => n + 1"),
		"both kinds of module": bot("import 'fs'\nmodule.exports = { act: (n) => n + 1 }"),
		"async":                bot("export async function act(n) { await null; return n + 1 }"),
		"after a timer":        bot("const act = (n) => new Promise((done) => setTimeout(done, 2, n + 1))"),
		"top-level await":      bot("const step = await Promise.resolve(1)\nfunction act(n) { return n + step }"),
		"createRequire": {
			"bot.js": "import { createRequire } from 'module'; export const { act } = createRequire(import.meta.url)('./a')",
			"a.js":   "exports.act = (n) => n + 1",
		},
		"as Windows saves it": {"Bot.JS": "\ufeff#!/usr/bin/env node\r\nfunction act(n) {\r\n  return n + `\r\n`.length\r\n}\r\n"},
		"in UTF-16":           bot("\xff\xfe" + strings.Join(strings.Split("act=n=>n+1", ""), "\x00") + "\x00"),
		"main.ts":             {"main.ts": "export const act = (n: number): number => n + 1", "train.js": "import 'tensorflow'; )"},
		"the only script":     {"clever.mjs": "export const act = (n) => n + 1"},
	} {
		t.Run(name, func(t *testing.T) { play(t, f.load(t), briefTurns, "1", "41").want(t, "2 42") })
	}
}

func TestImports(t *testing.T) {
	f := files{
		"bot.ts": `
			import { one, Shape } from "./lib/es.js"
			import common, { two } from "./lib/Common"
			import * as folder from "./lib"
			import table from "./table.json" with { type: "json" }
			import type { Absent } from "./nowhere"
			import { fuelLeft } from "rung"
			import fs = require("node:fs")
			let later: Shape | number = 0
			try { require("tensorflow") } catch { later = -1 }
			export async function act(name: string) {
				const { six } = await import("./" + name)
				return [one, two, common.three, folder.four, table.five, six, later, fuelLeft() > 0, fs.existsSync("lib")]
			}`,
		"lib/es.ts":     "export interface Shape { sides: number }\nexport const one: number = 1",
		"lib/common.js": "exports.two = require('./es').one + 1; exports.three = require('../table').five - 2",
		"lib/index.js":  "export { four } from '../ring'\nexport const half = 2",
		"ring.js":       "import { half } from './lib/index.js'\nexport const four = 4, twice = () => 2 * half",
		"table.json":    "\ufeff{\"five\": 5}",
		"dynamic.cjs":   "module.exports = { six: 6 }",
	}
	s := play(t, f.load(t), briefTurns, `"dynamic"`, `"absent"`, `"dynamic"`)
	s.want(t, "[1,2,3,4,5,6,-1,true,true] !exception [1,2,3,4,5,6,-1,true,true]")
	if !strings.Contains(s.log, `cannot import "./absent"`) {
		t.Errorf("the log is %q", s.log)
	}
}

func TestTypeScriptThatLeavesCode(t *testing.T) {
	f := files{"bot.ts": `
		enum Way { North, East = 4, South, Both = East | South << 1, "no way" = -1, Name = "N" }
		abstract class Piece { constructor(protected readonly way: Way) {} }
		class Ant extends Piece {
			declare way: Way
			constructor(public id = 7) { super(Way.Both) }
		}
		const act = () => [Way.South, Way[4], Way["no way"], Way.Name, "N" in Way, new Ant()]`}
	play(t, f.load(t), briefTurns, "0").want(t, `[5,"East",-1,"N",false,{"way":14,"id":7}]`)
}

// evaluator answers each view with the value of the expression that it holds.
const evaluator = "const fs = require('fs'), path = require('path'), rung = require('rung'); const act = (code) => eval(code)"

func quoted(code string) string { return `"` + strings.ReplaceAll(code, `\`, `\\`) + `"` }

func TestWhatABotCanUse(t *testing.T) {
	f := files{"bot.js": evaluator, "book.txt": "\ufeffé4", "tables/end.bin": "\x01\x02\x03\x04"}
	program := f.load(t).With(f.entry().Files, "--depth", "3")
	for code, want := range map[string]string{
		"Int8Array.of(1, -2)":                         "[1,-2]",
		"({ moves: [Float32Array.of(0.5)], n: 2n })":  `{"moves":[[0.5]],"n":2}`,
		"[new Set('ab'), new Map([['k', 1]])]":        `[["a","b"],{"k":1}]`,
		`'é\n😀'`:                                      `"é\n😀"`,
		"null":                                        "null",
		"process.argv":                                `["node","/bot.js","--depth","3"]`,
		"fs.readFileSync('book.txt', 'utf8')":         `"é4"`,
		"fs.promises.readFile('./book.txt', 'utf-8')": `"é4"`,
		"new Uint16Array(fs.readFileSync(path.join(__dirname, 'tables', 'end.bin')).buffer)":                                   "[513,1027]",
		"fs.readFileSync(new URL('../book.txt', 'file:///tables/x.js')).length":                                                "6",
		"[fs.readdirSync('.'), fs.statSync('tables').isDirectory()]":                                                           `[["book.txt","bot.js","tables"],true]`,
		"[path.dirname('a/b/c.x'), path.basename('a/c.x', '.x'), path.extname('a.b/c.x')]":                                     `["a/b","c",".x"]`,
		"new TextDecoder().decode(new TextEncoder().encode('é')) + Buffer.from('aGk=', 'base64')":                              `"éhi"`,
		"const a = [new Map([[1, Int8Array.of(2)]])], b = structuredClone(a); a[0].get(1)[0] = 3; b":                           `[{"1":[2]}]`,
		"const a = {}; a.a = a; const b = structuredClone(a); b.a === b && b !== a":                                            "true",
		"[new Date().toISOString().slice(0, 19), new Date().getHours()]":                                                       `["2000-01-01T00:00:00",0]`,
		"const t = Date.now(), f = rung.fuelLeft(); while (Date.now() < t + 10); Math.ceil((f - rung.fuelLeft()) / 2e7 - 0.1)": "1",
		"const t = performance.now(); while (rung.timeLeft() > 5); Math.round(performance.now() - t)":                          "15",
	} {
		t.Run(code, func(t *testing.T) { play(t, program, briefTurns, quoted(code)).want(t, want) })
	}
}

func TestRandomnessFollowsTheSeed(t *testing.T) {
	program := bot("const first = Math.random(); const act = () => [first, Math.random()]").load(t)
	one, other := play(t, program, terms.ProgramTerms{Seed: 1}, "0", "0"), play(t, program, terms.ProgramTerms{Seed: 2}, "0")
	if one.answers[0] == one.answers[1] || one.answers[0][:8] == other.answers[0][:8] {
		t.Errorf("seed 1 gave %s, and seed 2 %s", one, other)
	}
}

// The values are what Node 20 prints, but for the mark of a cycle and the layout of long lists.
func TestTheConsolePrintsAsNodeDoes(t *testing.T) {
	program := bot(evaluator).load(t)
	for arguments, want := range map[string]string{
		"'a', 1, -0, 2n, null, undefined, Symbol('s')":    "a 1 -0 2n null undefined Symbol(s)",
		"{ a: [1, 'x'], 'b c': {}, d: [] }":               "{ a: [ 1, 'x' ], 'b c': {}, d: [] }",
		"{ a: { b: { c: { d: 1 } } }, e: [[[1]]] }":       "{ a: { b: { c: [Object] } }, e: [ [ [Array] ] ] }",
		"new Map([['k', new Set([1])]]), Int8Array.of(1)": "Map(1) { 'k' => Set(1) { 1 } } Int8Array(1) [ 1 ]",
		"new (class Ant { x = 1 })(), act, class Hill {}": "Ant { x: 1 } [Function: act] [class Hill]",
		"{ get a() { throw 1 } }, /x/g, new Date(0)":      "{ a: [Getter] } /x/g 1970-01-01T00:00:00.000Z",
		"'%s has %d%%, %j', 'red', 5, { a: 1 }, 'more'":   `red has 5%, {"a":1} more`,
		"{ a: 'x'.repeat(40), b: 'y'.repeat(40) }":        "{\n  a: '" + strings.Repeat("x", 40) + "',\n  b: '" + strings.Repeat("y", 40) + "'\n}",
		"((a) => (a.a = a))({})":                          "{ a: [Circular] }",
		"Array(1e6).fill(0, 0, 100)":                      "[\n" + strings.Repeat("  0"+strings.Repeat(", 0", 24)+",\n", 4) + "  ... 999900 more items\n]",
	} {
		if s := play(t, program, briefTurns, quoted("console.log("+arguments+"), 0")); s.log != want+"\n" || s.String() != "0" {
			t.Errorf("%s: got %s and the log\n%s\nwant\n%s", arguments, s, s.log, want)
		}
	}
}

func TestAScriptWithNoActSpeaksLines(t *testing.T) {
	const reader = "const rl = require('readline').createInterface({ input: process.stdin, output: process.stdout });\n"
	for name, source := range map[string]string{
		"readline and print": "while (true) { const n = +readline(); printErr('seen'); print(n + 1) }",
		"its own act":        "function act(n) { console.error('seen'); return n + 1 }\nfor (;;) console.log(act(+readline()))",
		"on line":            reader + "rl.on('line', (n) => { console.error('seen'); console.log(+n + 1) }).on('close', () => {})",
		"a late answer":      reader + "setInterval(() => {}, 1000); rl.on('line', (n) => setTimeout(() => { console.warn('seen'); console.log(+n + 1) }, 1))",
		"question":           reader + "const ask = () => rl.question('> ', (n) => { console.error('seen'); console.log(+n + 1); ask() }); ask()",
		"async main":         reader + "(async () => { for await (const n of rl) { console.error('seen'); console.log(+n + 1) } })()",
		"for await": `import { createInterface } from "node:readline"; import { stdin, stdout, stderr } from "node:process"
			for await (const n of createInterface({ input: stdin })) { stderr.write("seen\n"); stdout.write(+n + 1 + "\n") }`,
		"on data":  "process.stdin.resume(); process.stdin.on('data', (b) => { console.error('seen'); console.log(+b.toString().trim() + 1) })",
		"readable": "process.stdin.setEncoding('utf8').on('readable', () => { for (let s; (s = process.stdin.read()); console.error('seen')) console.log(+s + 1) })",
		"readSync": "const fs = require('fs'), b = Buffer.alloc(9); for (;;) { const n = fs.readSync(0, b); fs.writeSync(2, 'seen\\n'); fs.writeSync(1, +b.toString('utf8', 0, n) + 1 + '\\n') }",
	} {
		t.Run(name, func(t *testing.T) {
			s := play(t, bot("console.log('ready');\n"+source).load(t), briefTurns, "1", "41")
			if s.want(t, "2 42"); s.log != "ready\nseen\nseen\n" {
				t.Errorf("the log is %q", s.log)
			}
		})
	}

	t.Run("a listener that throws plays on", func(t *testing.T) {
		play(t, bot(reader+"rl.on('line', (n) => console.log(JSON.parse(n).x))").load(t), briefTurns, "null", `{"x":1}`).want(t, "!exception 1")
	})
	t.Run("a loop that throws has ended", func(t *testing.T) {
		for _, loop := range []string{"for (;;) print(JSON.parse(readline()).x)", reader + "for await (const n of rl) print(JSON.parse(n).x)"} {
			play(t, bot(loop).load(t), briefTurns, `{"x":1}`, "null", `{"x":1}`).want(t, "1 !exception !exception")
		}
	})
}

func TestALongViewArrivesWhole(t *testing.T) {
	view := `"` + strings.Repeat("é", 100_000) + `"`
	play(t, bot("const act = (s) => s.length").load(t), terms.ProgramTerms{}, view, `"a"`, view).want(t, "100000 1 100000")
}

// Old matches must conform, so these figures may change only with the semantics. Any edit to
// the glue moves them, even of a comment, since that moves what lies in the heap.
func TestFuelNeverChanges(t *testing.T) {
	f := files{
		"bot.ts": `import { Kind, Tally } from "./tally"
			export function act(view: number[]): unknown { console.log({ view }); return new Tally(Kind.Odd).of(view) }`,
		"tally.ts": `export enum Kind { Even, Odd }
			export class Tally {
				constructor(private readonly kind: Kind) {}
				of<T extends number>(list: T[]) { return Int8Array.of(list.filter((n) => n % 2 === this.kind).length, Math.random() * 100) }
			}`,
	}
	s := play(t, f.load(t), briefTurns, "[1,2,3]", "null")
	s.want(t, "[2,40] !exception")
	if want := []int64{4598286, 666913, 1721652}; !slices.Equal(s.fuel, want) {
		t.Errorf("the start and the turns used %d, want %d", s.fuel, want)
	}
}
