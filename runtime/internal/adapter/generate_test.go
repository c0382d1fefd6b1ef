package adapter

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// document is what generated programs and most tests read.
const document = `{"n":null,"t":true,"f":false,"i":3,"z":0,"neg":-7,"x":2.5,"big":9223372036854775807,
"s":"abc","ns":"2","es":"","u":"héllo, wörld","a":[3,1,2],"ea":[],"one":[5],"sa":["b","a","b"],"o":{"b":1,"a":2},"eo":{},
"aa":[[1,2],[0,1],[2,0]],"ob":[{"k":2},{"k":1},{"k":2,"j":0}],"size":[2,3],"rle":[1,2,0,3,7,1]}`

// A grammar's capitals stand for its other rules. @path is a var, and name(...) a call.
var grammar = map[byte][]string{
	'N': { // numbers
		"0", "1", "2", "-1", "5", "0.5", "-2.25", "300", "@i", "@z", "@neg", "@x", "@a.1", "@size.0", "@big",
		"+(N,N)", "+(N,N,N)", "-(N)", "-(N,N)", "*(N,N)", "/(N,N)", "/(N)", "%(N,N)", "%(N,N,N)", "+(L)", "*(L)", "-(L)", "/(L)",
		"min(N,N)", "max(N,N,N)", "max(L)", "abs(N)", "ceil(N)", "floor(N)", "length(L)", "length(S)", "if(B,N,N)", "??(@q,N)",
		"reduce(L,+(@current,@accumulator),N)", "reduce(L,max(@accumulator,*(@current,val([1],\"i\"))),N)", "val(\"a\",I)",
		"argmax(tensor(L,\"f64\"),0)", "var(\"q\",N)", "switch(N,[[N,N],[N,N]],N)", "try(N,N)",
	},
	'I': {"0", "1", "2", "-1", "-2", "4", "@i", "@z", "length(L)", "-(I,I)"},
	'B': {
		"true", "false", "@t", "@f", "==(N,N)", "!=(N,N)", "===(V,V)", "!==(V,V)", "==(V,V)", "!=(S,S)", "<(N,N)", "<=(N,N,N)", ">(S,S)", ">=(N,N)",
		"!(V)", "!!(V)", "and(B,B)", "or(B,B,B)", "in(N,L)", "in(S,S)", "all(L,E)", "some(L,E)", "none(L,E)",
		"starts_with(S,S)", "ends_with(S,S)", "exists(S)", "exists(\"o\",S)", "===(T,T)",
	},
	'S': {
		`"a"`, `"b"`, `"12"`, `" x "`, `""`, `"o.a"`, "@s", "@ns", "@es", "@u", "@sa.0", "cat(S,S)", "cat(S,I,B)", "cat(@a,@n,S)",
		"substr(S,I)", "substr(S,I,I)", "slice(S,I,I)", "upper(S)", "lower(S)", "trim(S)", "type(V)", "dtype(T)", "if(B,S,B,S,S)",
	},
	'E': { // bodies
		"@", "+(@,N)", ">(@,N)", "==(@,I)", "%(@,2)", "val([1],\"index\")", "*(@,val([1],\"neg\"))", "-(val([1],\"a\",val([1],\"index\")),@)",
		"length(filter(val([1],\"a\"),<(@,val([2]))))", "+(map(val([2],\"one\"),val([3],\"index\")))",
	},
	'L': { // lists of numbers
		"@a", "@ea", "@one", "@size", "@aa.1", "merge([N,N,N])", "merge(L,L)", "merge(L,N,@n)", "map(L,E)", "filter(L,E)", "map(@aa,@0)", "map(@ob,@k)",
		"slice(L,I)", "slice(L,I,I)", "slice(L,I,I,I)", "slice(L,null,null,I)", "sort(L)", "sort(L,B)", "sort(L,B,E)", "distinct(L)", "distinct(L,E)",
		"values(@o)", "map(@o,@)", "shape(T)", "abs(N,N)", "if(B,L,L)",
	},
	'V': { // anything
		"null", "@n", "@q", "@o", "@eo", "@aa", "@ob", "N", "N", "B", "S", "S", "L", "L", "[V,V]", `{"k":V,"$var":V}`, "and(V,V)", "or(V,V)", "??(V,V)",
		"?:(V,V,V)", "keys(@o)", "entries(@o)", "split(S,S)", "missing(S,S)", "missing(@sa)", "missing_some(I,[S,S])", "group_by(L,E)", "sort(@ob,B,@k)",
		"sort(merge(V,V,V))", "distinct(merge(V,V))", "filter(@o,E)", "try(throw(S),@type)", "var(S)", "val(S,I)", "match(S,[[S,V]])",
		"to_list(T)", "argmax(T,X)", "unstack(T,X)", "merge(V,V)",
	},
	'D': {`"i8"`, `"u8"`, `"i16"`, `"u16"`, `"i32"`, `"u32"`, `"i64"`, `"u64"`, `"f32"`, `"f32"`, `"F64"`, `"bool"`},
	'H': {"@size", "@size", "[2,3]", "[3,2]", "6", "[1,2,3]", "[]", "[2,0]"}, // shapes
	'X': {"0", "1", "-1", "-2", "2"},                                         // axes
	'M': { // tensors of i16[2 3]
		`rle_expand(@rle,@size,"i16")`, `scatter(@aa,@size,"i16",I)`, `full(@size,"i16",I)`, `tensor([[I,I,I],[4,5,6]],"i16")`, `cast(cast(M,D),"i16")`,
	},
	'T': {
		"M", "M", "zeros(H,D)", "full(H,D,N)", "tensor(L,D)", "tensor(@aa,D)", "tensor(T)", "scatter(@aa,H,D)", "scatter([[I,I,N],[I,I]],H,D,N)",
		"rle_expand([N,4,I,2],H,D)", "one_hot(L,I,D)", "stack([M,M,M],X)", "stack(unstack(T,X),X)", "concat([M,M],X)", "concat([T,T],X)",
		"reshape(T,H)", "transpose(T)", "transpose(stack([M,M],X),[2,0,1])", "pad(M,[I,I],[1,0])", "pad(T,[0,1],[2,1],I)", "crop(T,[0,I],[2,1])",
		"gather(T,[I,0])", "gather(M,[I,-1,0],X)", "cast(T,D)", "cast(normalize(T,N,N),D)", "normalize(T,N)",
	},
}

var (
	rulePattern = regexp.MustCompile(`\b[A-Z]\b`)
	varPattern  = regexp.MustCompile(`@([\w.]*)`)
	callPattern = regexp.MustCompile(`(\w+|[=!<>]+|[-+*/%]|\?[?:])\(`)
)

// expand turns the grammar's notation into JSON.
func expand(short string) string {
	short = varPattern.ReplaceAllString(short, `{"var":"$1"}`)
	return strings.ReplaceAll(callPattern.ReplaceAllString(short, `{"$1":[`), ")", "]}")
}

// generate derives a program from a rule. About one part in wild is of the wrong type.
func generate(random *rand.Rand, rule byte, depth, wild int) string {
	if random.IntN(wild) == 0 && depth > 0 {
		rule = "VTE"[random.IntN(3)]
	}
	choices := grammar[rule]
	choice := choices[random.IntN(len(choices))]
	for try := 0; depth <= 0 && try < 20 && rulePattern.MatchString(choice); try++ {
		choice = choices[random.IntN(len(choices))]
	}
	return rulePattern.ReplaceAllStringFunc(choice, func(inner string) string { return generate(random, inner[0], depth-1, wild) })
}

// programs returns different programs in the grammar's notation.
func programs(seed uint64, count, wild int) (all []string) {
	random, seen := rand.New(rand.NewPCG(seed, 0)), map[string]bool{}
	for len(all) < count {
		program := fmt.Sprintf("[%s]", generate(random, "NBSLVVTT"[random.IntN(8)], 1+random.IntN(3), wild))
		if !seen[program] {
			seen[program], all = true, append(all, program)
		}
	}
	return all
}
