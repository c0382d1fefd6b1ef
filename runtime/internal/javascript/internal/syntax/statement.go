package syntax

import "strings"

func (p *parser) file() {
	if strings.HasPrefix(p.source, "#!") {
		p.edits = append(p.edits, edit{0, 2, "//"})
		line, _, _ := strings.Cut(p.source, "\n")
		p.end = len(line)
	}
	for p.next(); p.kind != end; {
		p.statement()
	}
	for _, name := range p.uses {
		p.values[name] = true
	}
	for _, finish := range append(p.exported, p.imported...) {
		finish()
	}
}

func (p *parser) block() {
	for p.need("{"); !p.closes(); {
		p.statement()
	}
}

// closes passes the brace that ends a block, if that comes next.
func (p *parser) closes() bool {
	if p.kind == end {
		p.expected(`"}"`)
	}
	return p.take("}")
}

// statement reports whether it was only about types, and so was erased.
func (p *parser) statement() (erased bool) {
	p.descend()
	p.statements++
	from := p.here()
	switch {
	case p.is("export"):
		erased = p.export()
	case p.is("import") && p.peek().text != "(" && p.peek().text != ".":
		erased = p.importDeclaration()
	default:
		var found bool
		if found, erased = p.declaration(); !found {
			p.command()
		}
	}
	if erased {
		p.replace(from, ";")
	}
	p.statements--
	p.ascend()
	return erased
}

// declaration passes a declaration, if one comes next. The caller erases one that is only about types.
func (p *parser) declaration() (found, typeOnly bool) {
	switch {
	case p.typed && p.typeDeclaration():
		return true, true
	case p.typed && (p.is("enum") || p.is("const") && p.peek().text == "enum"):
		p.enum()
	case p.startsFunction():
		return true, !p.function()
	case p.startsClass():
		p.class()
	case p.startsVariables():
		p.variables()
		p.semicolon()
	default:
		return false, false
	}
	return true, false
}

func (p *parser) startsVariables() bool {
	switch p.text {
	case "var", "const":
		return true
	case "let":
		next := p.peek()
		return next.isName() || next.text == "[" || next.text == "{"
	case "using":
		return p.nameFollows() && p.peek().text != "of"
	default:
		return false
	}
}

// nameFollows reports whether a name comes after the present token, on its line.
func (p *parser) nameFollows() bool {
	next := p.peek()
	return next.isName() && !next.onNewLine
}

func (p *parser) variables() {
	for p.next(); ; {
		p.pattern()
		p.eraseIf("!")
		p.annotation()
		p.initializer()
		if !p.take(",") {
			return
		}
	}
}

func (p *parser) initializer() {
	if p.take("=") {
		p.assignment()
	}
}

// pattern passes what a declaration or a parameter binds.
func (p *parser) pattern() {
	p.descend()
	switch {
	case p.take("["):
		p.list("]", func() {
			if !p.is(",") {
				p.take("...")
				p.pattern()
				p.initializer()
			}
		})
	case p.take("{"):
		p.list("}", func() {
			if !p.take("...") && (p.is("[") || p.peek().text == ":") {
				p.key()
				p.need(":")
			}
			p.pattern()
			p.initializer()
		})
	default:
		p.variable()
	}
	p.ascend()
}

// command passes a statement that declares nothing.
func (p *parser) command() {
	switch {
	case p.take(";"):
	case p.is("{"):
		p.block()
	case p.take("if"):
		p.ifChain()
	case p.take("for"):
		p.forHead()
		p.statement()
	case p.take("while"), p.take("with"):
		p.parenthesized()
		p.statement()
	case p.take("do"):
		p.statement()
		p.need("while")
		p.parenthesized()
		p.take(";")
	case p.take("switch"):
		p.parenthesized()
		p.cases()
	case p.take("try"):
		p.tryBlocks()
	case p.take("return"), p.take("throw"), p.take("break"), p.take("continue"), p.take("debugger"):
		if !p.onNewLine && p.startsExpression() {
			p.expression()
		}
		p.semicolon()
	case p.isName() && p.peek().text == ":":
		p.next()
		p.next()
		p.statement()
	default:
		p.expression()
		p.semicolon()
	}
}

func (p *parser) parenthesized() {
	p.need("(")
	p.expression()
	p.need(")")
}

// ifChain does not count a long chain of "else if" as nesting.
func (p *parser) ifChain() {
	for {
		p.parenthesized()
		p.statement()
		if !p.take("else") {
			return
		}
		if !p.take("if") {
			p.statement()
			return
		}
	}
}

func (p *parser) forHead() {
	if p.take("await") {
		p.awaited()
	}
	p.need("(")
	if p.startsVariables() {
		p.variables()
	} else if !p.is(";") {
		p.expression()
	}
	if p.take("of") || p.take("in") {
		p.expression()
	} else if p.take(";") {
		if !p.is(";") {
			p.expression()
		}
		if p.need(";"); !p.is(")") {
			p.expression()
		}
	}
	p.need(")")
}

func (p *parser) cases() {
	for p.need("{"); !p.closes(); {
		switch {
		case p.take("case"):
			p.expression()
			p.need(":")
		case p.take("default"):
			p.need(":")
		default:
			p.statement()
		}
	}
}

func (p *parser) tryBlocks() {
	p.block()
	if p.take("catch") {
		if p.take("(") {
			p.pattern()
			p.annotation()
			p.need(")")
		}
		p.block()
	}
	if p.take("finally") {
		p.block()
	}
}
