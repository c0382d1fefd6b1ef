package syntax

import (
	"fmt"
	"slices"
)

// parser descends through a file. A mistake unwinds it with a panic, to the
// nearest guess or to [Read].
type parser struct {
	source string
	typed  bool
	steps  int // left

	position
	edits   []edit
	imports []Import
	uses    []string // each name that is declared or used as a value, in any scope

	// values is made of the uses, at the end. types has the names that are declared as types.
	values, types map[string]bool
	// The lists of exports, and then of imports, are settled once those are known.
	exported, imported []func()
	// notArrow has the offsets at which an arrow function was guessed in vain.
	notArrow map[int]bool

	regexps     map[string]int // an offset of each
	enumMembers int
}

// position is what a wrong guess restores.
type position struct {
	token
	previousEnd int
	depth       int
	// How many functions and statements the parser is in.
	functions, statements int
	isModule              bool
}

// mistake is what the parser panics with.
type mistake struct {
	offset  int
	message string
	// certain says that no other guess could do better.
	certain bool
}

func (p *parser) catch(parse func()) (failed *mistake) {
	defer func() {
		if thrown := recover(); thrown != nil {
			var ours bool
			if failed, ours = thrown.(*mistake); !ours {
				panic(thrown)
			}
		}
	}()
	parse()
	return nil
}

// guess runs parse, and undoes it if it meets a mistake or returns false.
func (p *parser) guess(parse func() bool) (right bool) {
	p.spend(stepsPerGuess)
	position, from := p.position, p.here()
	if failed := p.catch(func() { right = parse() }); failed != nil && failed.certain {
		panic(failed)
	}
	if !right {
		p.position = position
		p.forget(from)
	}
	return right
}

func (p *parser) refuse(message string) { panic(&mistake{p.start, message, true}) }

// expected fails at the present token.
func (p *parser) expected(what string) {
	failed := &mistake{offset: p.start}
	switch p.kind {
	case unreadable:
		failed.message = p.text
	case end:
		failed.offset, failed.message = p.previousEnd, "expected "+what+", but the file ends"
	default:
		failed.message = fmt.Sprintf("expected %s, but found %.40q", what, p.text)
	}
	panic(failed)
}

func (p *parser) spend(steps int) {
	if p.steps -= steps; p.steps < 0 {
		p.refuse("the code has too many possible readings; split up the expression that is here")
	}
}

// descend must be followed by ascend, unless a mistake comes between.
func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		p.refuse(fmt.Sprintf("the code is nested more than %d deep", maxDepth))
	}
}

func (p *parser) ascend() { p.depth-- }

// peek returns the token after the present one.
func (p *parser) peek() token { return p.after(p.token) }

func (p *parser) after(t token) token {
	next := scan(p.source, t.end)
	p.spend(next.end - t.end)
	return next
}

// next passes a token, and returns its text.
func (p *parser) next() string {
	text := p.text
	p.previousEnd, p.token = p.end, p.peek()
	return text
}

func (p *parser) is(texts ...string) bool { return slices.Contains(texts, p.text) }

func (p *parser) take(text string) bool {
	if p.text != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) need(text string) {
	if !p.take(text) {
		p.expected(`"` + text + `"`)
	}
}

func (p *parser) needKind(k kind, what string) string {
	if p.kind != k {
		p.expected(what)
	}
	return p.next()
}

// variable passes a name that is being declared or used as a value.
func (p *parser) variable() string {
	if !p.isName() {
		p.expected("a name")
	}
	p.uses = append(p.uses, p.text)
	return p.next()
}

// list passes items with commas between them, and then the mark that closes them.
func (p *parser) list(closer string, item func()) {
	for !p.take(closer) {
		if item(); !p.take(",") && !p.is(closer) {
			p.expected(`"," or "` + closer + `"`)
		}
	}
}

// semicolon ends a statement. In TypeScript it writes one that was left out,
// since erasing a type could join two lines.
func (p *parser) semicolon() {
	switch {
	case p.take(";"):
	case !p.onNewLine && !p.is("}") && p.kind != end:
		p.expected(`";" or a new line`)
	case p.typed:
		p.insert(";")
	}
}

// A place is where a span that may be replaced begins.
type place struct{ start, edits, imports, uses int }

func (p *parser) here() place { return place{p.start, len(p.edits), len(p.imports), len(p.uses)} }

// forget drops what has been noted since a place.
func (p *parser) forget(from place) {
	p.edits, p.imports, p.uses = p.edits[:from.edits], p.imports[:from.imports], p.uses[:from.uses]
}

// replace puts text for everything that has been passed since a place.
func (p *parser) replace(from place, text string) {
	p.forget(from)
	p.edits = append(p.edits, edit{from.start, p.previousEnd, text})
}

// erase erases what parse passes.
func (p *parser) erase(parse func()) {
	from := p.here()
	parse()
	p.replace(from, " ")
}

// eraseIf erases the present token if it has that text, and the file is TypeScript.
func (p *parser) eraseIf(text string) bool {
	if !p.typed || !p.is(text) {
		return false
	}
	p.erase(func() { p.next() })
	return true
}

// insert adds text after what has been passed.
func (p *parser) insert(text string) { p.insertAt(p.previousEnd, text) }

func (p *parser) insertAt(offset int, text string) {
	p.edits = append(p.edits, edit{offset, offset, text})
}
