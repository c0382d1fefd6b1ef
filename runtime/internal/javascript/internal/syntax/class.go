package syntax

import "strings"

func (p *parser) startsClass() bool {
	return p.is("class") || p.typed && p.is("abstract") && p.peek().text == "class" && !p.peek().onNewLine
}

func (p *parser) class() {
	p.descend()
	p.eraseIf("abstract")
	if p.need("class"); p.isName() && !p.is("implements") {
		p.variable()
	}
	p.typeParameters()
	derived := p.take("extends")
	if derived {
		if p.unary(); p.typed && p.is("<") {
			p.erase(p.typeArguments)
		}
	}
	if p.typed && p.is("implements") {
		p.erase(p.heritage)
	}
	p.need("{")
	for top := p.previousEnd; !p.closes(); {
		if from := p.here(); !p.take(";") && p.member(top, derived) {
			p.replace(from, ";")
		}
	}
	p.ascend()
}

// member passes a member of the class whose body starts at top. The caller erases one that is only about types.
func (p *parser) member(top int, derived bool) (typeOnly bool) {
	if p.is("@") {
		p.refuse(noDecorators)
	}
	if p.is("static") && p.peek().text == "{" {
		p.next()
		p.body()
		return false
	}
	typeOnly = p.modifiers()
	if p.typed && p.is("[") && p.peek().kind == word && p.after(p.peek()).text == ":" { // [key: string]: T
		p.skipBrackets()
		typeOnly = true
	} else {
		p.key()
	}
	if !p.eraseIf("?") {
		p.eraseIf("!")
	}
	if p.is("(", "<") {
		return !p.method(top, derived)
	}
	p.annotation()
	p.initializer()
	p.semicolon()
	return typeOnly
}

// modifiers reports whether they say that the member has no code.
func (p *parser) modifiers() (typeOnly bool) {
	for (p.is("static", "async", "get", "set") || p.typed && typeModifiers[p.text]) && p.keyFollows() {
		typeOnly = typeOnly || p.is("abstract", "declare")
		if !typeModifiers[p.text] || !p.eraseIf(p.text) {
			p.next()
		}
	}
	p.take("*")
	return typeOnly
}

// method is false for one that has no body.
func (p *parser) method(top int, derived bool) (hasBody bool) {
	properties := p.signature()
	switch {
	case p.typed && !p.is("{"):
		p.semicolon()
		return false
	case len(properties) > 0:
		p.insertAt(top, strings.Join(properties, ";")+";")
		p.constructorBody(properties, derived)
	default:
		p.body()
	}
	return true
}

// constructorBody sets the properties as soon as there is a "this".
func (p *parser) constructorBody(properties []string, derived bool) {
	var assignments strings.Builder
	for _, name := range properties {
		assignments.WriteString("this." + name + " = " + name + ";")
	}
	p.functions++
	p.need("{")
	for waiting := derived; waiting; {
		if p.is("}") {
			p.refuse("a constructor whose parameters are properties must call super(), outside any other statement")
		}
		waiting = !p.is("super")
		p.statement()
	}
	for p.insert(assignments.String()); !p.closes(); {
		p.statement()
	}
	p.functions--
}
