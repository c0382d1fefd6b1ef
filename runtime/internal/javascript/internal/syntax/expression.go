package syntax

import "strings"

var (
	assigning = setOf("= += -= *= /= %= **= <<= &= |= ^= &&= ||= ??=")
	prefixes  = setOf("! ~ + - ++ -- typeof void delete")
	// binary has the operators between two values. Those that bind more tightly
	// than "as" have their rank, and the others 0.
	binary = map[string]int{
		"??": 0, "||": 0, "&&": 0, "|": 0, "^": 0, "&": 0, "==": 0, "!=": 0, "===": 0, "!==": 0,
		"<": 0, "<=": 0, ">": 0, "in": 0, "instanceof": 0,
		"<<": 1, "+": 2, "-": 2, "*": 3, "/": 3, "%": 3, "**": 4,
	}
)

func (p *parser) expression() {
	for p.assignment(); p.take(","); {
		p.assignment()
	}
}

// assignment passes an expression that has no bare comma.
func (p *parser) assignment() { p.assignmentBefore(false) }

// assignmentBefore is told whether the colon of a conditional must follow.
func (p *parser) assignmentBefore(colon bool) {
	p.descend()
	for !p.arrow(colon) {
		if p.take("yield") {
			if !p.take("*") && (p.onNewLine || !p.startsExpression()) {
				break
			}
			continue
		}
		p.operations()
		if p.take("?") {
			p.assignmentBefore(true)
			p.need(":")
		} else if assigning[p.text] {
			p.next()
		} else {
			break
		}
	}
	p.ascend()
}

// operations passes values with binary operators between them.
func (p *parser) operations() {
	for rankBefore := 0; ; {
		p.unary()
		asserted := false
		for p.typed && p.is("as", "satisfies") && !p.onNewLine {
			p.erase(p.markedType)
			asserted = true
		}
		rank, isBinary := binary[p.text]
		if !isBinary {
			return
		}
		if asserted && rankBefore > 0 && rank > rankBefore {
			p.refuse(`put parentheses around the "as", to say what it applies to`)
		}
		if p.next() == ">" {
			rank = p.restOfGreater()
		}
		rankBefore = rank
	}
}

// restOfGreater passes what makes an operator of a ">", and returns its rank.
func (p *parser) restOfGreater() (rank int) {
	for p.start == p.previousEnd && p.is(">", "=") {
		if p.next() == "=" {
			return 0
		}
		rank = binary["<<"]
	}
	return rank
}

func (p *parser) unary() {
	for prefixes[p.text] || p.is("await") && p.peek().startsExpression() {
		if p.next() == "await" {
			p.awaited()
		}
	}
	if p.typed && p.is("<") { // <T>value
		p.descend()
		from := p.here()
		p.typeArguments()
		p.replace(from, "(")
		p.unary()
		p.insert(")")
		p.ascend()
		return
	}
	for p.is("new") && p.peek().text != "." {
		p.next()
	}
	for p.primary(); p.suffix(); {
	}
}

func (p *parser) awaited() { p.isModule = p.isModule || p.functions == 0 }

// suffix passes a member, a call or the like, if one comes next.
func (p *parser) suffix() bool {
	switch {
	case p.take("."):
		p.needKind(word, "a property's name")
	case p.take("?."):
		if p.kind == word {
			p.next()
		}
	case p.take("["):
		p.expression()
		p.need("]")
	case p.take("("):
		p.list(")", p.element)
	case p.is("`"):
		p.template(p.expression)
	case !p.onNewLine && (p.take("++") || p.take("--")):
		return false
	case !p.onNewLine && p.eraseIf("!"):
	default:
		return p.typed && p.is("<") && p.guess(p.instantiation)
	}
	return true
}

// instantiation erases the type arguments of a call, and is false if they are a comparison.
func (p *parser) instantiation() bool {
	p.erase(p.typeArguments)
	if p.is("(", "`") {
		return true
	}
	if p.is("<", ">", "+", "-") || p.start == p.previousEnd && p.is("=") {
		return false
	}
	return p.onNewLine || !p.startsExpression()
}

func (p *parser) element() {
	p.take("...")
	p.assignment()
}

func (p *parser) primary() {
	switch {
	case p.kind == quoted, p.kind == number, p.is("this", "super", "null", "true", "false", "new"):
		p.next()
	case p.startsFunction():
		p.function()
	case p.startsClass():
		p.class()
	case p.is("import", "require"):
		p.importCall()
	case p.isName():
		p.variable()
	case p.is("("):
		p.parenthesized()
	case p.take("["):
		p.list("]", func() {
			if !p.is(",") {
				p.element()
			}
		})
	case p.take("{"):
		p.list("}", p.property)
	case p.is("`"):
		p.template(p.expression)
	case p.is("/", "/="):
		p.regexp()
	case p.is("@"):
		p.refuse(noDecorators)
	default:
		p.expected("a value")
	}
}

func (p *parser) regexp() {
	n := regexpLength(p.source[p.start:])
	if n == 0 {
		p.refuse("this regular expression is not closed on its line")
	}
	p.spend(n)
	p.end = p.start + n
	p.regexps[p.source[p.start:p.end]] = p.start
	p.next()
}

// template passes a template, with what inside passes in each of its holes.
func (p *parser) template(inside func()) {
	for at := p.end; at < len(p.source); at++ {
		p.spend(1)
		switch {
		case p.source[at] == '\\':
			at++
		case p.source[at] == '`':
			p.end = at + 1
			p.next()
			return
		case strings.HasPrefix(p.source[at:], "${"):
			p.end = at + 2
			p.next()
			if inside(); !p.is("}") {
				p.expected(`"}"`)
			}
			at = p.start
		}
	}
	p.refuse("this template is never closed")
}

// property passes a member of an object literal.
func (p *parser) property() {
	if p.is("...") {
		p.element()
		return
	}
	for p.is("async", "get", "set") && p.keyFollows() {
		p.next()
	}
	p.take("*")
	name := p.token
	p.key()
	switch {
	case p.is("(", "<"):
		p.signature()
		p.body()
	case p.take(":"):
		p.assignment()
	case name.isName():
		p.uses = append(p.uses, name.text)
		p.initializer()
	default:
		p.expected(`":"`)
	}
}

// key passes the name of a member.
func (p *parser) key() {
	switch {
	case p.kind == word, p.kind == quoted, p.kind == number:
		p.next()
	case p.take("["):
		p.assignment()
		p.need("]")
	default:
		p.expected("a property's name")
	}
}

// keyFollows reports whether the present word is a modifier, and not itself a member's name.
func (p *parser) keyFollows() bool {
	next := p.peek()
	if next.onNewLine && !p.is("static", "get", "set") {
		return false
	}
	return next.kind == word || next.kind == quoted || next.kind == number || next.text == "[" || next.text == "*"
}
