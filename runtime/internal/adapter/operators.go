package adapter

import (
	"cmp"
	"math"
	"strings"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
)

// operator has either apply, which gets its arguments' values, or lazy, which
// evaluates those it needs.
type operator struct {
	least, most int // arguments
	apply       func(*Machine, []value.Value) value.Value
	lazy        func(*Machine, *node) value.Value
	traits      trait
	// body is the argument, if not 0, that has a document of its own.
	body int
}

type trait uint8

const (
	reads       trait = 1 << iota // it reads the document, so is never a constant
	tensors                       // it is never a constant, and refuses surplus arguments
	listed                        // its arguments must be written as a list
	laterBodies                   // every argument but the first has a document of its own
)

const many = math.MaxInt

var operators = map[string]*operator{
	"var":          {most: many, lazy: (*Machine).variable, traits: reads},
	"val":          {most: many, lazy: (*Machine).val, traits: reads},
	"exists":       {most: many, apply: (*Machine).exists, traits: reads},
	"missing":      {most: many, apply: (*Machine).missing, traits: reads},
	"missing_some": {least: 2, most: 2, apply: (*Machine).missingSome, traits: reads},

	"if":     {most: many, lazy: (*Machine).branch, traits: listed},
	"?:":     {most: many, lazy: (*Machine).branch, traits: listed},
	"and":    {most: many, lazy: first(func(v value.Value) bool { return !v.Truthy() }), traits: listed},
	"or":     {most: many, lazy: first(value.Value.Truthy), traits: listed},
	"??":     {most: many, lazy: first(func(v value.Value) bool { return v.Kind() != value.Null })},
	"!":      {most: 1, apply: truth(false)},
	"!!":     {most: 1, apply: truth(true)},
	"switch": switchOperator,
	"match":  switchOperator,
	"try":    {most: many, lazy: (*Machine).try, traits: laterBodies},
	"throw":  {most: 1, apply: (*Machine).throw},
	"type":   {most: 1, apply: (*Machine).typeOf},

	"===": {least: 2, most: many, lazy: chain((*Machine).equal, true)},
	"!==": {least: 2, most: 2, lazy: chain((*Machine).equal, false)},
	"==":  {least: 2, most: many, lazy: chain((*Machine).looselyEqual, true)},
	"!=":  {least: 2, most: 2, lazy: chain((*Machine).looselyEqual, false)},
	"<":   {least: 2, most: many, lazy: ordering(-1, -1)},
	"<=":  {least: 2, most: many, lazy: ordering(-1, 0)},
	">":   {least: 2, most: many, lazy: ordering(1, 1)},
	">=":  {least: 2, most: many, lazy: ordering(0, 1)},

	"+":     {most: many, apply: accumulate(0, (*Machine).add)},
	"*":     {most: many, apply: accumulate(1, (*Machine).multiply)},
	"-":     {least: 1, most: many, apply: (*Machine).difference},
	"/":     {least: 1, most: many, apply: (*Machine).quotient},
	"%":     {least: 1, most: many, apply: (*Machine).remainder},
	"min":   {least: 1, most: many, apply: extreme(cmp.Less[float64])},
	"max":   {least: 1, most: many, apply: extreme(func(a, b float64) bool { return a > b })},
	"abs":   {least: 1, most: many, apply: each(math.Abs)},
	"ceil":  {least: 1, most: many, apply: each(math.Ceil)},
	"floor": {least: 1, most: many, apply: each(math.Floor)},

	"cat":         {most: many, apply: (*Machine).cat},
	"substr":      {least: 1, most: 3, apply: (*Machine).substr},
	"starts_with": {least: 2, most: 2, apply: textTest(strings.HasPrefix)},
	"ends_with":   {least: 2, most: 2, apply: textTest(strings.HasSuffix)},
	"upper":       {least: 1, most: 1, apply: caseChange(upper)},
	"lower":       {least: 1, most: 1, apply: caseChange(lower)},
	"trim":        {least: 1, most: 1, apply: textChange(strings.TrimSpace)},
	"split":       {least: 2, most: 2, apply: (*Machine).split},

	"in":      {most: 2, apply: (*Machine).in},
	"merge":   {most: many, apply: (*Machine).merge},
	"length":  {least: 1, most: 1, apply: (*Machine).length},
	"slice":   {least: 1, most: 4, apply: (*Machine).slice},
	"keys":    {least: 1, most: 1, apply: listing(func(_ *Machine, e value.Member) value.Value { return e.Key })},
	"values":  {least: 1, most: 1, apply: listing(func(_ *Machine, e value.Member) value.Value { return e.Value })},
	"entries": {least: 1, most: 1, apply: listing((*Machine).entry)},

	"map":      {least: 2, most: 2, lazy: (*Machine).mapItems, body: 1},
	"filter":   {least: 2, most: 2, lazy: (*Machine).filter, body: 1},
	"reduce":   {least: 2, most: 3, lazy: (*Machine).reduce, body: 1},
	"all":      {least: 2, most: 2, lazy: (*Machine).all, body: 1},
	"some":     {least: 2, most: 2, lazy: anyIs(true), body: 1},
	"none":     {least: 2, most: 2, lazy: anyIs(false), body: 1},
	"sort":     {least: 1, most: 3, lazy: (*Machine).sort, body: 2},
	"distinct": {least: 1, most: 2, lazy: (*Machine).distinct, body: 1},
	"group_by": {least: 2, most: 2, lazy: (*Machine).groupBy, body: 1},

	"tensor":     {least: 1, most: 2, apply: (*Machine).toTensor, traits: tensors},
	"zeros":      {least: 2, most: 2, apply: (*Machine).zeros, traits: tensors},
	"full":       {least: 3, most: 3, apply: (*Machine).full, traits: tensors},
	"scatter":    {least: 3, most: 4, apply: (*Machine).scatter, traits: tensors},
	"rle_expand": {least: 3, most: 3, apply: (*Machine).rleExpand, traits: tensors},
	"one_hot":    {least: 3, most: 3, apply: (*Machine).oneHot, traits: tensors},
	"stack":      {least: 2, most: 2, apply: (*Machine).stackTensors, traits: tensors},
	"concat":     {least: 2, most: 2, apply: (*Machine).concat, traits: tensors},
	"unstack":    {least: 2, most: 2, apply: (*Machine).unstack, traits: tensors},
	"reshape":    {least: 2, most: 2, apply: (*Machine).reshape, traits: tensors},
	"transpose":  {least: 1, most: 2, apply: (*Machine).transpose, traits: tensors},
	"pad":        {least: 3, most: 4, apply: (*Machine).pad, traits: tensors},
	"crop":       {least: 3, most: 3, apply: (*Machine).crop, traits: tensors},
	"gather":     {least: 2, most: 3, apply: (*Machine).gather, traits: tensors},
	"cast":       {least: 2, most: 2, apply: (*Machine).cast, traits: tensors},
	"normalize":  {least: 2, most: 3, apply: (*Machine).normalize, traits: tensors},
	"argmax":     {least: 2, most: 2, apply: (*Machine).argmax, traits: tensors},
	"to_list":    {least: 1, most: 1, apply: (*Machine).toList, traits: tensors},
	"shape":      {least: 1, most: 1, apply: (*Machine).shapeOf, traits: tensors},
	"dtype":      {least: 1, most: 1, apply: (*Machine).dtypeOf, traits: tensors},
}

// Operators that the compiler knows.
var (
	switchOperator = &operator{least: 1, most: 3, lazy: (*Machine).choose}
	// casesOperator holds each case of a switch and its result.
	casesOperator = &operator{}
	listOperator  = &operator{lazy: (*Machine).makeList}
	// objectOperator gets each key and its value.
	objectOperator = &operator{lazy: (*Machine).makeObject}
	// brokenOperator fails with its node's constant as the cause.
	brokenOperator = &operator{lazy: func(m *Machine, n *node) value.Value {
		m.fail("%s", n.constant.Text())
		return value.Value{}
	}}
)

// refused are the names that other evaluators give a meaning, which an
// adapter here must not be thought to have.
var refused = strings.Fields(`secret now random join
	base64_encode base64_decode base64url_encode base64url_decode hex_encode hex_decode url_encode url_decode
	datetime timestamp parse_date format_date date_diff fractional sem_ver`)
