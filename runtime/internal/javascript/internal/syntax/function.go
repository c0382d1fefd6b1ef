package syntax

import "strings"

const noDecorators = "decorators are not supported"

// typeModifiers are the words that only TypeScript puts before a member or a parameter.
var typeModifiers = setOf("public private protected readonly override abstract declare")

func (p *parser) startsFunction() bool {
	return p.is("function") || p.is("async") && p.peek().text == "function" && !p.peek().onNewLine
}

// function is false for an overload, which has no body.
func (p *parser) function() (hasBody bool) {
	p.take("async")
	p.need("function")
	if p.take("*"); p.kind == word {
		p.variable()
	}
	p.signature()
	if p.typed && !p.is("{") {
		p.semicolon()
		return false
	}
	p.body()
	return true
}

// signature returns the parameters that are also properties.
func (p *parser) signature() (properties []string) {
	p.typeParameters()
	p.need("(")
	properties = p.parameters()
	p.annotation()
	return properties
}

// parameters starts after the parenthesis that opens them.
func (p *parser) parameters() (properties []string) {
	if p.typed && p.is("this") {
		p.erase(func() {
			p.next()
			p.annotation()
			p.take(",")
		})
	}
	p.list(")", func() {
		isProperty := false
		for p.typed && typeModifiers[p.text] && p.peek().isName() {
			isProperty = p.eraseIf(p.text)
		}
		if isProperty {
			properties = append(properties, p.text)
		}
		p.take("...")
		p.pattern()
		p.eraseIf("?")
		p.annotation()
		p.initializer()
	})
	return properties
}

func (p *parser) body() {
	p.functions++
	p.block()
	p.functions--
}

// arrow passes an arrow function, if one comes next. In "a ? (b) : c => d" none
// does, and only the want of a second colon shows that.
func (p *parser) arrow(colon bool) bool {
	start := p.start
	if p.notArrow[start] || !p.mayStartArrow() {
		return false
	}
	mayBeBranches := false
	found := p.guess(func() bool {
		isArrow, hasResult := p.arrowHead()
		if mayBeBranches = isArrow && hasResult && colon; mayBeBranches {
			p.arrowBody(colon)
			return p.is(":")
		}
		return isArrow
	})
	if !found {
		p.notArrow[start] = true
	} else if !mayBeBranches {
		p.arrowBody(colon)
	}
	return found
}

// mayStartArrow spares most guesses.
func (p *parser) mayStartArrow() bool {
	if p.is("(", "async") || p.typed && p.is("<") {
		return true
	}
	return p.isName() && strings.HasPrefix(p.source[skipSpace(p.source, p.end):], "=>")
}

// arrowHead moves the parenthesis and the arrow ahead of any line break in the
// types that it erases, since JavaScript allows none there.
func (p *parser) arrowHead() (isArrow, hasResult bool) {
	if p.is("async") && p.peek().text != "=>" && !p.peek().onNewLine {
		p.next()
	}
	if p.isName() {
		p.next()
		return p.take("=>"), false
	}
	from, generic := p.here(), p.is("<")
	p.typeParameters()
	if p.need("("); generic {
		p.replace(from, "(")
	}
	p.parameters()
	if !p.typed || !p.is(":") {
		return p.take("=>"), false
	}
	from = p.here()
	p.markedType()
	isArrow = p.take("=>")
	p.replace(from, " =>")
	return isArrow, true
}

func (p *parser) arrowBody(colon bool) {
	p.functions++
	if p.is("{") {
		p.block()
	} else {
		p.assignmentBefore(colon)
	}
	p.functions--
}
