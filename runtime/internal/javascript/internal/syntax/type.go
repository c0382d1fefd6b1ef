package syntax

// annotation erases a colon and a type, if they come next.
func (p *parser) annotation() {
	if p.typed && p.is(":") {
		p.erase(p.markedType)
	}
}

// markedType passes one token and then a type.
func (p *parser) markedType() {
	p.next()
	p.anyType()
}

// typeParameters erases <T extends U = V>, if that comes next.
func (p *parser) typeParameters() {
	if !p.typed || !p.is("<") {
		return
	}
	from := p.here()
	p.next()
	p.list(">", func() {
		for p.is("const", "in", "out") && p.peek().isName() {
			p.next()
		}
		if p.needKind(word, "a type's name"); p.is("extends") {
			p.markedType()
		}
		if p.is("=") {
			p.markedType()
		}
	})
	p.replace(from, " ")
}

func (p *parser) typeArguments() {
	for p.markedType(); p.is(","); {
		p.markedType()
	}
	p.need(">")
}

// heritage passes "extends" or "implements", and its types.
func (p *parser) heritage() {
	for p.markedType(); p.is(","); {
		p.markedType()
	}
}

func (p *parser) anyType() {
	p.descend()
	for p.unionType(); p.is("extends") && !p.onNewLine; p.unionType() {
		p.next()
		p.unionType()
		p.need("?")
		p.anyType()
		p.need(":")
	}
	p.ascend()
}

func (p *parser) unionType() {
	if p.is("|", "&") {
		p.next()
	}
	for p.operandType(); p.is("|", "&"); p.operandType() {
		p.next()
	}
}

func (p *parser) operandType() {
	for p.is("keyof", "readonly", "unique", "typeof") || p.is("asserts", "abstract") && p.peek().kind == word && !p.peek().onNewLine {
		p.next()
	}
	if p.is("new", "<", "(") && p.guess(p.functionTypeHead) {
		p.anyType()
		return
	}
	p.primaryType()
	for !p.onNewLine && p.take("[") {
		if !p.is("]") {
			p.anyType()
		}
		p.need("]")
	}
	if p.is("is") && !p.onNewLine {
		p.markedType()
	}
}

func (p *parser) functionTypeHead() bool {
	p.take("new")
	p.typeParameters()
	p.need("(")
	p.parameters()
	return p.take("=>")
}

func (p *parser) primaryType() {
	switch {
	case p.is("{", "["):
		p.skipBrackets()
	case p.is("("):
		p.markedType()
		p.need(")")
	case p.is("`"):
		p.template(p.anyType)
	case p.kind == quoted, p.kind == number:
		p.next()
	case p.take("-"):
		p.needKind(number, "a number")
	case p.is("infer") && p.nameFollows():
		p.next()
		if p.next(); p.take("extends") {
			p.descend()
			p.unionType()
			p.ascend()
		}
	default:
		p.namedType()
	}
}

// keywordTypes take no arguments, so a "<" after one is a comparison.
var keywordTypes = setOf("any unknown never number bigint string boolean symbol object undefined null void this const")

func (p *parser) namedType() {
	name := p.needKind(word, "a type")
	if name == "import" && p.is("(") {
		p.skipBrackets()
	}
	for p.take(".") {
		name = "." + p.needKind(word, "a type's name")
	}
	if p.is("<") && !p.onNewLine && !keywordTypes[name] {
		p.typeArguments()
	}
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// skipBrackets passes a bracket of types and all that it holds, unread.
func (p *parser) skipBrackets() {
	closer := closers[p.text]
	if closer == "" {
		p.expected(`"{"`)
	}
	p.descend()
	for p.next(); !p.is(closer); {
		switch {
		case closers[p.text] != "":
			p.skipBrackets()
		case p.is("`"):
			p.template(p.anyType)
		case p.is(")", "]", "}"), p.kind == end, p.kind == unreadable:
			p.expected(`"` + closer + `"`)
		default:
			p.next()
		}
	}
	p.next()
	p.ascend()
}

// typeDeclaration passes a declaration that has no code, if one comes next.
func (p *parser) typeDeclaration() bool {
	if !p.is("type", "interface", "namespace", "module", "declare") {
		return false
	}
	if next := p.peek(); next.kind != word || next.onNewLine || next.text == "in" || next.text == "instanceof" || next.text == "as" {
		return false
	}
	keyword := p.next()
	if keyword == "declare" {
		p.ambient()
		return true
	}
	p.types[p.next()] = true
	p.typeParameters()
	switch keyword {
	case "type":
		p.need("=")
		p.anyType()
		p.semicolon()
	case "interface":
		if p.is("extends") {
			p.heritage()
		}
		p.skipBrackets()
	default:
		p.namespace()
	}
	return true
}

// ambient passes what follows "declare".
func (p *parser) ambient() {
	p.descend()
	if p.is("module", "namespace", "global") {
		for p.kind == word || p.kind == quoted || p.is(".") {
			p.next()
		}
		if !p.take(";") {
			p.skipBrackets()
		}
	} else if found, _ := p.declaration(); !found {
		p.expected("a declaration")
	}
	p.ascend()
}

func (p *parser) namespace() {
	for p.take(".") {
		p.needKind(word, "a name")
	}
	isModule := p.isModule
	for p.need("{"); !p.closes(); {
		if start := p.start; !p.take(";") && !p.statement() {
			panic(&mistake{start, "a namespace may hold only types; put its code in a file of its own, and import that", true})
		}
	}
	p.isModule = isModule
}
