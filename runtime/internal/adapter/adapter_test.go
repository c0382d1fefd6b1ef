package adapter

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rung-ladder/rung/runtime/internal/adapter/value"
)

// evaluate runs a program on document and returns its result as JSON.
func evaluate(t testing.TB, source string, budget int64) (string, int64, error) {
	t.Helper()
	program, err := new(Compiler).Compile("adapter", []byte(source))
	if err != nil {
		return "", 0, err
	}
	return run(t, new(Machine), program, budget)
}

func run(t testing.TB, m *Machine, program *Program, budget int64) (string, int64, error) {
	t.Helper()
	m.Reset()
	root, err := m.Arena.Parse([]byte(document))
	if err != nil {
		t.Fatal(err)
	}
	result, ops, err := m.Run(program, root, budget)
	if err != nil {
		return "", ops, err
	}
	text, err := value.Append(nil, result, 1<<20)
	return string(text), ops, err
}

func TestResults(t *testing.T) {
	for short, want := range map[string]string{
		`[@a.1,@o.a,@q,var("q",7),var("n",7),val("a",-(@i,1))]`:       `[1,2,null,7,null,2]`,
		`{"k":@i,"$var":{"$shape":1}}`:                                `{"k":3,"var":{"shape":1}}`,
		`map(@a,[val([1],"index"),val([1],"i"),@i])`:                  `[[0,3,null],[1,3,null],[2,3,null]]`,
		`map(@aa,map(@,[val([3],"index"),val([2],0),val([4],"i")]))`:  `[[[0,1,3],[0,1,3]],[[1,0,3],[1,0,3]],[[2,2,3],[2,2,3]]]`,
		`reduce(@size,[@],0)`:                                         `[{"current":3,"accumulator":[{"current":2,"accumulator":0}]}]`,
		`[!!(@eo),!!(@ea),!!(@es),!!("0"),!!(zeros(0,"i8"))]`:         `[false,false,false,true,false]`,
		`[+(@n,@es,@t,@ns),+(@big,1),*(@a),-(@i),/(@i,2),%(@neg,2)]`:  `[3,9.223372036854776e18,6,-3,1.5,-1]`,
		`[/(@x,0),/(-(@x),0)]`:                                        `[1.7976931348623157e308,-1.7976931348623157e308]`,
		`[==(@n,0),==(@ns,2),==(@t,"true"),===(@ns,2),<(1,@i,3)]`:     `[true,true,true,false,false]`,
		`[all(@ea,true),some(@ea,true),none(@ea,true)]`:               `[false,false,true]`,
		`[merge(@a,@n,[[1]]),slice(@a,null,null,-1),substr(@u,-5,2)]`: `[[3,1,2,[1]],[2,1,3],"wö"]`,
		`sort([@o,@a,@s,1,@t,@n])`:                                    `[null,true,1,"abc",[3,1,2],{"b":1,"a":2}]`,
		`distinct([1,@i,3.0,@o,{"a":2,"b":1}])`:                       `[1,3,{"b":1,"a":2}]`,
		`try(+(@s,1),@type)`:                                          `"NaN"`,

		`to_list(scatter([[0,1],[1,2,9],[2,0],[-1,0],[0,1,4]],@size,"i8"))`:      `[[0,4,0],[0,0,9]]`,
		`to_list(transpose(rle_expand(@rle,@size,"u16")))`:                       `[[1,0],[1,0],[0,7]]`,
		`to_list(stack([tensor(@a,"i8"),full(3,"i8",8)],-1))`:                    `[[3,8],[1,8],[2,8]]`,
		`to_list(crop(pad(one_hot([1,5],2,"u8"),[1,0],[0,1],9),[0,1],[2,2]))`:    `[[9,9],[1,9]]`,
		`to_list(gather(tensor(@aa,"i64"),[-1,0],1))`:                            `[[2,1],[1,0],[0,2]]`,
		`to_list(cast(tensor([-1.9,300,-300],"f32"),"i8"))`:                      `[-1,127,-128]`,
		`[to_list(normalize(tensor(@a,"i8"),1,0.5)),argmax(tensor(@aa,"i8"),1)]`: `[[1,0,0.5],[1,1,0]]`,
		`reshape({"tensor":{"dtype":"f16","shape":[1],"data":"ADw="}},[])`:       `{"tensor":{"dtype":"f16","shape":[],"data":"ADw="}}`,
	} {
		if got, _, err := evaluate(t, expand(short), 1000); got != want {
			t.Errorf("%s = %s (%v), want %s", short, got, err, want)
		}
	}
}

func TestErrorsNameTheirPlace(t *testing.T) {
	for short, want := range map[string]string{
		`stack([zeros(2,"i8"),full(2,"i8",300)],0)`: `adapter.stack[0][1].full: 300 does not fit i8`,
		`stack([zeros(2,"i8"),zeros(3,"i8")],0)`:    `adapter.stack: tensor 1 is i8[3], which does not go with the first, i8[2]`,
		`scatter(@q,@size,"i8")`:                    `adapter.scatter: expected a list of points, not null`,
		`scatter([[0,null]],@size,"i8")`:            `adapter.scatter: expected a whole number, not null`,
		`rle_expand([1,5],@size,"i8")`:              `adapter.rle_expand: the runs cover 5 of the 6 elements of i8[2 3]`,
		`crop(zeros(@size,"i8"),[1,0],[2,2])`:       `adapter.crop: a window of [2 2] at [1 0] does not lie inside i8[2 3]`,
		`reshape(zeros(@size,"i8"),[-1])`:           `adapter.reshape: expected a size from 0 up, not -1`,
		`shape({"scater":[@a,3,"i8"]})`:             `adapter.shape: expected a tensor, not {"scater":[[3,1,2],3,"i8"]}`,
		`zeros(2,"float32")`:                        `adapter.zeros: expected a dtype such as "i8" or "f32", not "float32"`,
		`if(@t,zeros(2))`:                           `adapter.if[1].zeros: takes 2 arguments, not 1`,
		`map(@a,/(1,-(@,1)))`:                       `adapter.map[1]./: a whole number is divided by zero`,
		`{"k":1,"j":==(@s,1)}`:                      `adapter.j.==: cannot compare 1 with "abc"; === compares any two values`,
		`if(false,{"now":[]})`:                      `adapter.if[1]: the operator "now" is not allowed`,
		`{"k":1,"$k":2}`:                            `adapter: the key "k" is given twice`,
	} {
		if _, _, err := evaluate(t, expand(short), 1000); fmt.Sprint(err) != want {
			t.Errorf("%s: %v\nwant %s", short, err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	program, err := new(Compiler).Compile("adapter", []byte(expand(`[{"scater":1},{"$data":1},length(@a,1),zeros()]`)))
	if err != nil {
		t.Fatal(err)
	}
	want := `adapter[0]: "scater" is not an operator, so this is a plain object; if that is meant, write a $ before the key
adapter[2].length: takes 1 argument; the rest are ignored
adapter[3].zeros: takes 2 arguments, not 0`
	if got := strings.Join(program.Warnings, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestCharges(t *testing.T) {
	for short, want := range map[string]int64{
		`[1,+(2,*(3,4))]`:                        0,
		`[1,@i]`:                                 2,
		`if(@f,zeros(100,"i8"),1)`:               2,
		`map(@a,+(@,1))`:                         2 + 3*3,
		`zeros(@size,"i8")`:                      2 + 6,
		`scatter(@aa,1,"i8")`:                    2 + 3,
		`reshape(zeros(6,"i8"),[2,3])`:           7 + 2,
		`stack([zeros(5,"i8"),zeros(5,"i8")],0)`: 6 + 1 + 11, // the repeat is free
		`map(@size,zeros(5,"i8"))`:               2 + 2*7,
	} {
		if _, got, err := evaluate(t, expand(short), want); got != want || err != nil {
			t.Errorf("%s costs %d (%v), want %d", short, got, err, want)
		}
		if _, _, err := evaluate(t, expand("try("+short+",0)"), want); want > 0 && !errors.Is(err, ErrOverBudget) {
			t.Errorf("%s, in a try and over its budget: %v", short, err)
		}
	}
}

// Each of these would take very long or fill memory if it were not stopped.
func TestCostlyProgramsAreStopped(t *testing.T) {
	times := func(n int, body, seed string) string {
		return fmt.Sprintf(`reduce(to_list(zeros(%d,"i8")),%s,%s)`, n, body, seed)
	}
	tree := times(100, `[@accumulator,@accumulator]`, "1")
	long := times(18, `cat(@accumulator,@accumulator)`, `"1"`)
	for short, want := range map[string]string{
		`zeros([1000000,1000000],"f64")`:                                 "operations",
		`zeros([1e9,1e9,1e9],"i8")`:                                      "too large",
		`to_list(zeros([1000000,1000000,0],"i8"))`:                       "operations",
		`unstack(zeros([1e11,0],"i8"),0)`:                                "operations",
		`argmax(zeros([1e11,0,1],"i8"),2)`:                               "operations",
		`pad(zeros(1,"i8"),1e12,1e12)`:                                   "too large",
		times(100, `merge(@accumulator,@accumulator)`, "1"):              "operations",
		times(100, `cat(@accumulator,@accumulator)`, `"a"`):              "operations",
		times(9e4, `[@accumulator`+strings.Repeat(",0", 99)+`]`, "1"):    "64 MiB",
		times(9e4, `+(@accumulator`+strings.Repeat(",0", 9999)+`)`, "1"): "operations",
		times(9e4, `try(throw("x"),0)`, "1"):                             "operations",
		times(9e4, `if(+(@accumulator),@accumulator)`, long):             "not a number",
		times(9e4, `if(length(@accumulator),@accumulator)`, long):        "operations",
		`===(` + tree + `,` + tree + `)`:                                 "operations",
		`cat(` + tree + `)`:                                              "operations",
		`distinct(` + tree + `)`:                                         "operations",
		`tensor(` + tree + `,"i8")`:                                      "at most 16 axes",
		tree:                                                             "too large",
		`distinct(` + times(9e4, `[@accumulator]`, "1") + `)`:            "nested more than 128",
		strings.Repeat("[", 200) + strings.Repeat("]", 200):              "nested more than 128",
		`[` + strings.Repeat("@i,", 40000) + `0]`:                        "more than 65536",
	} {
		if _, _, err := evaluate(t, expand(short), 1_000_000); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.90s: %v; want %q", short, err, want)
		}
	}
}

// A machine's leftovers must not show, or a result would depend on earlier turns.
func TestAUsedMachineAgreesWithANewOne(t *testing.T) {
	var used Machine
	for _, short := range programs(2, 4000, 10) {
		program, err := new(Compiler).Compile("adapter", []byte(expand(short)))
		if err != nil {
			t.Fatal(short, err)
		}
		want := fmt.Sprint(run(t, new(Machine), program, 10_000))
		if got := fmt.Sprint(run(t, &used, program, 10_000)); got != want {
			t.Errorf("%s = %s, but %s on a new machine", short, got, want)
		}
	}
}

func FuzzProgram(f *testing.F) {
	for _, short := range programs(3, 300, 10) {
		f.Add(expand(short))
	}
	var used Machine
	f.Fuzz(func(t *testing.T, source string) {
		program, err := new(Compiler).Compile("adapter", []byte(source))
		if err != nil {
			return
		}
		want := fmt.Sprint(run(t, new(Machine), program, 10_000))
		if got := fmt.Sprint(run(t, &used, program, 10_000)); got != want {
			t.Errorf("%s, but %s on a new machine", got, want)
		}
	})
}
