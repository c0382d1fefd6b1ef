package syntax

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
)

// typeScript has pieces that esbuild erases in the same way.
var typeScript = []string{
	"let a: number = 1, b!: string, [c, d]: [number, string?] = e, { f, g: h = 1, ...i }: T = j",
	"function f<T extends { a: 1 } = U, const V>(this: W, a?: T, ...b: V[]): asserts a is T {}",
	"function f(a: 1): 1\nfunction f(a: 2): 2\nexport function f(a) { return a }",
	"x = (a: T, b = (c, d)): U => a; y = async <T,>(a) => a; z = async (a)",
	"x = (a): {\n b: 1\n} => a; function f() { return <\nT,\n>(a) => a }",
	"x = a ? (b) : c => d; y = a ? (b): T => c : d; z = a ? (b) : (c); w = a?.5:1",
	"x = a < b, c > d; y = f<T, U<V>>(1); z = a < (b + 1) || c > (d); w = a < b >> 1; v = new Map<K, V[]>",
	"f(a < b[i + 1], c > (d)); x = a < b > c; y = f<T>; a >>>= 1; let b: A<B<C>>= 1; f?.<T>(); g<T>`x`",
	"x = a! + b![0]!.c! / 2; y = a as unknown as T[]; z = { a } satisfies T; w = a as number < 3; v = [] as const",
	"x = <T>a.b; y = () => <T>{ a: 1 }",
	"let a = b as T\n(c)\ntype U = 1\n[d]",
	"type A<T> = T extends (infer U extends string)[] ? `${U}-${1}` : keyof typeof b | (new () => T) | -1 | import('x').Y",
	"type A = (<V>() => V extends T ? 1 : 2) extends <V>() => V extends U ? 1 : 2 ? true : false",
	"interface A<T> extends B<T>, C { a: `}`; b(): { c: 1 } }\nnamespace N { export type T = 1 }",
	"declare const a: 1; declare function f(): void; declare class C { m(): 1 } declare global { var x: 1 } declare enum E { A }",
	"let type = 1, as = 2, declare, of; type\nas; declare\nlet async = 3; module.exports = type as T",
	"abstract class A<T> extends B<T> implements C, D<T> { private static readonly a?: T = 1; b!: U; declare c: 1; [k: string]: 1 }",
	"class A { abstract m(): 1; n(): 1; n<T>(a?) {} get(): T {} static async *[x]() {} #p = 1\n private *g() {} static { f() } readonly }",
	"x = { m<T>(a: T): T {}, get a(): T {}, async *b() {}, get: 1, [c]: 2, d, ...e }",
	"try {} catch (e: unknown) {} for (const a of b as T[]) c: for (let i: number = 0; i < n; i++) continue c",
	"if (a) /[/]'/.test(b); else if (c) x = a / b / c; y = `a${`b${c as T}`}\\`` + 1e-3 + 0xe+1 + 1_0n + 1..a",
	"import { A, b, type C, D as E } from 'x'; import F, { g } from 'y'; import * as H from 'z'; import 'w'; let a: A & E & F & H.I = b + g",
	"import type A from 'x'; import { B } from 'y'; type C = (B | 1)[]; let d; export { type C as E, d }; export type { A }; export type * from 'z'",
	"import { a } from 'x'; interface B {} export { a, B }; export default B",
	"export default abstract class {}; export * as a from 'x'; export { b as default2, type C } from 'y'",
	"function* f() { yield; yield* a; yield /x/ } switch (a) { case (b): c(); default: } do ; while (a) b",
}

// normal writes code in esbuild's one form, which has no blank statements.
func normal(t *testing.T, code string, loader api.Loader) string {
	t.Helper()
	result := api.Transform(code, api.TransformOptions{Loader: loader, MinifyWhitespace: true})
	if len(result.Errors) > 0 {
		t.Fatalf("%s\n%s", code, result.Errors[0].Text)
	}
	return strings.NewReplacer(";", "", "\n", "", "export{}", "").Replace(string(result.Code))
}

func TestErasingAgreesWithEsbuildAndKeepsLines(t *testing.T) {
	for _, source := range typeScript {
		script, err := Read(source, true)
		if err != nil {
			t.Errorf("%s\n%v", source, err)
			continue
		}
		plain := string(api.Transform(source, api.TransformOptions{Loader: api.LoaderTS}).Code)
		got, want := normal(t, script.Code, api.LoaderJS), normal(t, plain, api.LoaderJS)
		if got != want || strings.Count(script.Code, "\n") != strings.Count(source, "\n") {
			t.Errorf("%s\nbecame %s\nwhich is %s\nand not  %s", source, script.Code, got, want)
		}
		if again, err := Read(plain, false); err != nil || again.Code != plain {
			t.Errorf("the JavaScript %s\nbecame %s, %v", plain, again.Code, err)
		}
	}
}

func TestWhatIsNotOnlyErased(t *testing.T) {
	for source, want := range map[string]string{
		"import fs = require('fs'); export = fs":                           "const fs = require('fs'); module.exports = fs;",
		"class A extends B { constructor(private a: T) { f(); super() } }": "class A extends B {a; constructor(  a ) { f(); super();this.a = a; } }",
		"enum E { A = 1, delete }": `const E = {}; (($enum) => { const A = $enum["A"] = 1; if (typeof $enum["A"] === "number") $enum[$enum["A"]] = "A";  ` +
			`$enum["delete"] = $enum["A"] + 1; if (typeof $enum["delete"] === "number") $enum[$enum["delete"]] = "delete"; })(E);`,
	} {
		if script, err := Read(source, true); err != nil || script.Code != want {
			t.Errorf("%s\nbecame %s, %v\nwant   %s", source, script.Code, err, want)
		}
	}
}

func TestImportsAreListed(t *testing.T) {
	script, err := Read(`import a from "a"
		// require("comment")
		const b = require("b"), text = "require('text')", other = x.require("member"), any = require(name)
		export * from "c"
		try { require("d") } catch {}
		const e = () => import("e")`, false)
	var got []Import
	for _, i := range script.Imports {
		got = append(got, Import{Name: i.Name, Line: i.Line, Optional: i.Optional})
	}
	if want := []Import{{"a", 1, false, 0}, {"b", 3, false, 0}, {"c", 4, false, 0}, {"d", 5, true, 0}, {"e", 6, true, 0}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestModulesAreToldFromCommonJS(t *testing.T) {
	for source, want := range map[string]bool{
		"export {}": true, "import 'a'": true, "import.meta.url": true, "await a": true, "for await (a of b);": true,
		"import('a')": false, "async () => await a": false, "module.exports = { export: 1 }": false,
	} {
		if script, err := Read(source, false); err != nil || script.IsModule != want {
			t.Errorf("%s: got %v, %v", source, script.IsModule, err)
		}
	}
}

func TestMistakes(t *testing.T) {
	for source, want := range map[string]string{
		"f(1\n2)":                    `line 2: expected "," or ")", but found "2"`,
		"if (a) {\n\n":               `line 1: expected "}", but the file ends`,
		"let a = 1 2":                `line 1: expected ";" or a new line, but found "2"`,
		"\nlet a = 'b\n'":            "line 2: this string is not closed on its line",
		"a = `b\n":                   "line 1: this template is never closed",
		"a = /b\n/":                  "line 1: this regular expression is not closed on its line",
		"a\n/* b":                    "line 2: this comment is never closed",
		"let a = “b”":                `line 1: expected a value, but found "“"`,
		"@sealed class A {}":         "line 1: decorators are not supported",
		"namespace N {\nlet a }":     "line 2: a namespace may hold only types",
		"x = a + b as number * c":    `line 1: put parentheses around the "as"`,
		"interface A { a: (number }": `line 1: expected ")", but found "}"`,
	} {
		if _, err := Read(source, true); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestNestingAndGuessingAreBounded(t *testing.T) {
	for _, piece := range []string{
		"(", "[", "{", "`${", "a ? ", "a => ", "if (a) ", "a: ", "<T>", "a<", "class extends ", "function f() {", "let [", "(a = ",
		"a ? (b): c => ", "type A = (", "let a: () => ", "x = {a:", "declare ", "namespace N {", "async (", "a as infer B extends ",
	} {
		_, err := Read(strings.Repeat(piece, 20_000), true)
		if err == nil {
			t.Errorf("%s: no error", piece)
		}
	}
	slow := strings.Repeat("(a = ", 200) + strings.Repeat("1 + ", 5000) + "1" + strings.Repeat(")", 200)
	if _, err := Read(slow, false); err == nil || !strings.Contains(err.Error(), "too many possible readings") {
		t.Errorf("got %v", err)
	}
	if _, err := Read("enum E {"+strings.Repeat("a,", 10_001)+"}", true); err == nil || !strings.Contains(err.Error(), "10000 members") {
		t.Errorf("got %v", err)
	}
	for _, chain := range []string{"if (a) b; else ", "a ? b : ", "a + ", "a.b().", "!", "a = "} {
		if _, err := Read(strings.Repeat(chain, 20_000)+"a", true); err != nil {
			t.Errorf("a long chain of %s: %v", chain, err)
		}
	}
}

func TestDamagedFilesGiveAnErrorOrKeepTheirLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		a, b := typeScript[random.IntN(len(typeScript))], typeScript[random.IntN(len(typeScript))]
		cut, from := random.IntN(len(a)), random.IntN(len(b))
		source := a[:cut] + b[from:min(len(b), from+random.IntN(12))] + a[min(len(a), cut+random.IntN(8)):]
		if script, err := Read(source, true); err == nil && strings.Count(script.Code, "\n") != strings.Count(source, "\n") {
			t.Fatalf("%s\nbecame %s", source, script.Code)
		}
	}
}
