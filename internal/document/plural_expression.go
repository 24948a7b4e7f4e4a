package document

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
)

var pluralToken = regexp.MustCompile(`\d+|[=!<>]=|&&|\|\||\S`)

// expression evaluates the part of C in which plural rules are written, by recursive descent.
type expression struct {
	tokens []string
	n      int
	failed bool
}

func evaluate(tokens []string, n int) (int, error) {
	e := expression{tokens: tokens, n: n}
	value := e.conditional()
	if e.failed || len(e.tokens) > 0 {
		return 0, errors.New("the expression after plural= is malformed")
	}
	return value, nil
}

// accept takes the next token if it is one of those given, and returns it or "".
func (e *expression) accept(wanted ...string) string {
	if len(e.tokens) == 0 || !slices.Contains(wanted, e.tokens[0]) {
		return ""
	}
	token := e.tokens[0]
	e.tokens = e.tokens[1:]
	return token
}

func (e *expression) expect(token string) { e.failed = e.accept(token) == "" || e.failed }

func (e *expression) conditional() int {
	condition := e.binary([][]string{{"||"}, {"&&"}, {"==", "!="}, {"<", "<=", ">", ">="}, {"+", "-"}, {"*", "/", "%"}})
	if e.accept("?") == "" {
		return condition
	}
	then := e.conditional()
	e.expect(":")
	otherwise := e.conditional()
	if condition != 0 {
		return then
	}
	return otherwise
}

// binary takes the operators level by level, the loosest first.
func (e *expression) binary(levels [][]string) int {
	if len(levels) == 0 {
		return e.operand()
	}
	value := e.binary(levels[1:])
	for {
		operator := e.accept(levels[0]...)
		if operator == "" {
			return value
		}
		value = apply(operator, value, e.binary(levels[1:]))
	}
}

func (e *expression) operand() int {
	switch e.accept("n", "!", "(") {
	case "n":
		return e.n
	case "!":
		return truth(e.operand() == 0)
	case "(":
		value := e.conditional()
		e.expect(")")
		return value
	}
	if len(e.tokens) == 0 {
		e.failed = true
		return 0
	}
	value, err := strconv.Atoi(e.tokens[0])
	e.tokens, e.failed = e.tokens[1:], e.failed || err != nil
	return value
}

func apply(operator string, a, b int) int {
	switch operator {
	case "||":
		return truth(a != 0 || b != 0)
	case "&&":
		return truth(a != 0 && b != 0)
	case "==":
		return truth(a == b)
	case "!=":
		return truth(a != b)
	case "<":
		return truth(a < b)
	case "<=":
		return truth(a <= b)
	case ">":
		return truth(a > b)
	case ">=":
		return truth(a >= b)
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	}
	// Both branches of a condition are evaluated, so one may divide by zero.
	if b == 0 {
		return 0
	} else if operator == "/" {
		return a / b
	}
	return a % b
}

func truth(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
