package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rung-ladder/rung/internal/config"
	"github.com/rung-ladder/rung/internal/entry"
	"github.com/rung-ladder/rung/internal/fetch"
	"github.com/rung-ladder/rung/internal/fileset"
	"github.com/rung-ladder/rung/internal/terms"
	"github.com/rung-ladder/rung/internal/testenv"
	"github.com/rung-ladder/rung/runtime/sandbox"
)

// These last as long as the process.
var (
	pythonWheel = sync.OnceValue(func() []byte { return must(testenv.Fetcher().Get(context.Background(), fetch.Python)) })
	pythonBox   = sync.OnceValue(func() *sandbox.Sandbox {
		return must(sandbox.New(config.Sandbox{Engine: engineUnderTest, CacheDir: testenv.CacheDir()}))
	})
	pythonRuntime = sync.OnceValue(func() *sandbox.Runtime {
		return must(pythonBox().LoadRuntime(context.Background(), entry.KindPython, pythonWheel(), nil))
	})
)

// pythonFiles takes a name and a text for each file.
func pythonFiles(files ...string) entry.Entry {
	script := entry.Entry{Kind: entry.KindPython, Files: fileset.Set{}}
	for pair := range slices.Chunk(files, 2) {
		script.Files[pair[0]] = []byte(pair[1])
	}
	return script
}

func pythonBot(t *testing.T, files ...string) *sandbox.Program {
	t.Helper()
	bot, err := pythonRuntime().Load(t.Context(), pythonFiles(files...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { bot.Close() })
	return bot
}

func pythonFile(t *testing.T, name string) *sandbox.Program {
	t.Helper()
	return pythonBot(t, "bot.py", string(must(os.ReadFile("testdata/python/"+name))))
}

func quoted(words ...string) (views []string) {
	for _, word := range words {
		views = append(views, strconv.Quote(word))
	}
	return views
}

// transcript returns each turn's action or strike, one to a line, and the log.
func transcript(t *testing.T, bot *sandbox.Program, given terms.ProgramTerms, seat int, views ...string) (turns, log string) {
	t.Helper()
	process := must(bot.Start(t.Context(), terms.Terms{Program: given}, seat, nil))
	defer process.Close()
	var lines []string
	for _, view := range views {
		action, _, err := process.Ask(t.Context(), []byte(view))
		if strike, ok := errors.AsType[*terms.Strike](err); ok {
			action = []byte(strike.Cause + ": " + strike.Message)
		} else if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, string(action))
	}
	return strings.Join(lines, "\n"), string(process.Log())
}

const doubler = "def act(view):\n    return view * 2\n"

func TestPythonBotsAsPeopleWriteThem(t *testing.T) {
	for name, c := range map[string]struct {
		files      []string
		turns, log string // of the views 1 and 2
	}{
		"any one file":          {[]string{"My Bot v1.2.PY", doubler}, "2\n4", ""},
		"a mark and CRLF":       {[]string{"main.py", "\ufeffdef act(view):\r\n\treturn 'é' * view\r\n"}, `"\u00e9"` + "\n" + `"\u00e9\u00e9"`, ""},
		"a declared encoding":   {[]string{"bot.py", "# coding: latin-1\ndef act(view): return ord('\xe9')"}, "233\n233", ""},
		"print":                 {[]string{"bot.py", "print('é')\ndef act(view):\n    print(view, end=';')"}, "null\nnull", "é\n1;2;"},
		"a block of tests":      {[]string{"bot.py", doubler + "if __name__ == '__main__':\n    import torch\n    print(act(input()))"}, "2\n4", ""},
		"act from another file": {[]string{"bot.py", "from brain import *", "brain.py", doubler}, "2\n4", ""},
		"act from an object":    {[]string{"bot.py", "class Bot:\n    def act(self, view): return -view\nact = Bot().act"}, "-1\n-2", ""},
		"packages": {[]string{
			"bot.py", "from ai.search import act",
			"ai/__init__.py", "SCALE = 10",
			"ai/search.py", "from . import SCALE\nfrom .deep import sums\ndef act(view): return sums.add(view, SCALE)",
			"ai/deep/sums.py", "def add(a, b): return a + b",
		}, "11\n12", ""},
		"a helper that imports the bot": {[]string{
			"bot.py", "print('once')\nN = 5\nimport helper\ndef act(view): return helper.N", "helper.py", "from bot import N",
		}, "5\n5", "once\n"},
		"a folder put on the path": {[]string{"bot.py", "import sys\nsys.path.append('lib')\nfrom brain import act", "lib/brain.py", doubler}, "2\n4", ""},
		"an import by name":        {[]string{"bot.py", "import importlib\nact = importlib.import_module('brain').act", "brain.py", doubler}, "2\n4", ""},
		"data files": {[]string{
			"bot.py", "import numpy, pathlib\ndef act(view):\n" +
				"    return [open('data/a.txt').read(), (pathlib.Path(__file__).parent / 'data/a.txt').read_text(), numpy.loadtxt('data/a.txt')][view:]",
			"data/a.txt", "7\r\n",
		}, `["7\n",7.0]` + "\n[7.0]", ""},
		"a pickle made by running the bot": {[]string{
			"bot.py", "import pickle\nclass Q: pass\ndef act(view): return type(pickle.load(open('q.pkl', 'rb'))) is Q", "q.pkl", "c__main__\nQ\n)R.",
		}, "true\ntrue", ""},
		"a bot named like a module": {[]string{"random.py", "import random\ndef act(view): return random.randint(view, view)"}, "1\n2", ""},
		"files named like modules": {[]string{
			"bot.py", "import queue, json.mine, rung, concurrent.futures.thread as pool\ndef act(view): return [queue.MINE, json.mine.X, hasattr(pool.queue, 'Queue'), rung.fuel_left() > 0]",
			"queue.py", "import queue\nMINE = queue.Queue.__name__", "json/__init__.py", "", "json/mine.py", "X = 3", "rung.py", "", "token.py", "1 +",
		}, `["Queue",3,true,true]` + "\n" + `["Queue",3,true,true]`,
			"note: `import json` gives your json/__init__.py, not the library's json\nnote: `import queue` gives your queue.py, not the library's queue\n"},
		"lines by input":  {[]string{"bot.py", "while True:\n    act = int(input()) + 1\n    print(act)"}, "2\n3", ""},
		"lines of stdin":  {[]string{"bot.py", "import sys\nif __name__ == '__main__':\n    for line in sys.stdin:\n        print(line.strip(), file=sys.stderr)\n        sys.stdout.write(line)"}, "1\n2", "1\n2\n"},
		"lines of bytes":  {[]string{"bot.py", "import sys\nfor line in sys.stdin.buffer: sys.stdout.buffer.write(line)"}, "1\n2", ""},
		"one line only":   {[]string{"bot.py", "print(input())"}, "1\nexit: the program exited with status 0", ""},
		"a misspelt line": {[]string{"bot.py", "def Act(view): pass\nwhile True: print(input())"}, "1\n2", "note: bot.py has no function act(view), so it must read each view itself; if Act on line 1 chooses the action, rename it to act\n"},
		"an exception in a helper": {[]string{"bot.py", "import ai\ndef act(view):\n    return ai.share(view)", "ai.py", "def share(n):\n    return 6 // (n - 1)"},
			"exception: ai.py:2: ZeroDivisionError: division by zero\n6", `Traceback (most recent call last):
  File "bot.py", line 3, in act
    return ai.share(view)
           ~~~~~~~~^^^^^^
  File "ai.py", line 2, in share
    return 6 // (n - 1)
           ~~^^~~~~~~~~
ZeroDivisionError: division by zero
`},
		"an exception at the start": {[]string{"bot.py", "import ai\n" + doubler, "ai.py", "raise ValueError('no\\nway')"},
			"exception: ai.py:1: ValueError: no way\nexception: ai.py:1: ValueError: no way", `Traceback (most recent call last):
  File "bot.py", line 1, in <module>
    import ai
  File "ai.py", line 1, in <module>
    raise ValueError('no\nway')
ValueError: no
way
`},
	} {
		t.Run(name, func(t *testing.T) {
			turns, log := transcript(t, pythonBot(t, c.files...), terms.ProgramTerms{}, 0, "1", "2")
			if turns != c.turns || log != c.log {
				t.Errorf("got\n%s\nand the log\n%s\nwant\n%s\nand the log\n%s", turns, log, c.turns, c.log)
			}
		})
	}
}

func TestPythonMistakesAreExplained(t *testing.T) {
	for source, want := range map[string]string{
		"\ndef act(): pass":         "bot.py:2: TypeError: act() takes 0 positional arguments but 1 was given",
		"act = 3":                   "bot.py:1: TypeError: act must be a function, as in `def act(view):`, but it is 3",
		"async def act(view): pass": "bot.py:1: act returned a coroutine",
		doubler + "while True: print(act(input()))":    "bot.py:3: RuntimeError: a bot that defines act(view) cannot read input",
		doubler + "import sys\nfor _ in sys.stdin: 0":  "bot.py:4: RuntimeError: a bot that defines act(view) cannot read input",
		"import json\ndef act(view): json.loads('{')":  "bot.py:2: JSONDecodeError: Expecting property name",
		"input()\n{}['x']":                             "bot.py:2: KeyError: 'x'",
		"def act(view): raise ValueError('x' * 10**6)": "bot.py:1: ValueError: xxx",
	} {
		got, log := transcript(t, pythonBot(t, "bot.py", source), terms.ProgramTerms{}, 0, "1")
		if !strings.HasPrefix(got, "exception: "+want) || len(got) > 500 || log == "" || strings.Contains(log, "_rung") {
			t.Errorf("%q gave %q and the log\n%.1000s\nwant %q", source, got, log, want)
		}
	}
}

func TestPythonActions(t *testing.T) {
	bot := pythonBot(t, "bot.py", "import collections, enum, numpy as np\nloop = []\nloop.append(loop)\nact = lambda view: eval(view)")
	const cannot = ", which JSON cannot hold"
	for action, want := range map[string]string{
		"(1, 'N', None, True, 0.5, 2**70)":                                  `[1,"N",null,true,0.5,1180591620717411303424]`,
		"[np.int64(2**40), np.uint8(3), np.float32(0.5), np.bool_(1)]":      `[1099511627776,3,0.5,true]`,
		"{'a': np.eye(2, dtype=int), 'b': np.array(['N']), 'c': np.str_()}": `{"a":[[1,0],[0,1]],"b":["N"],"c":""}`,
		"{np.int64(1): np.array(2), 3: np.longdouble(0.5)}":                 `{"1":2,"3":0.5}`,
		"collections.namedtuple('Move', 'row way')(1, 'a\\nb')":             `[1,"a\nb"]`,
		"enum.StrEnum('Way', 'N').N":                                        `"n"`,
		"{'moves': [0, {1}]}":                                               "a value of type set at action['moves'][1]" + cannot + "; make a list of it with list() or sorted()",
		"float('nan')":                                                      "the number nan" + cannot,
		"np.array([0, np.inf])":                                             "the number inf at action[1]" + cannot,
		"{(1, 2): 'N'}":                                                     "a dict with the key (1, 2)" + cannot + "; use strings as keys",
		"b'N'":                                                              "a value of type bytes" + cannot + "; use lists, dicts, strings, numbers, True, False and None",
		"loop":                                                              "a list that contains itself at action[0]" + cannot,
	} {
		got, _ := transcript(t, bot, terms.ProgramTerms{}, 0, strconv.Quote(action))
		if got = strings.TrimPrefix(got, "exception: bot.py:4: act returned "); got != want {
			t.Errorf("%s gave %s, want %s", action, got, want)
		}
	}
}

func TestPythonArguments(t *testing.T) {
	files := []string{"bot.py", "import argparse, sys\nflags = argparse.ArgumentParser()\nflags.add_argument('--depth', type=int)\n" +
		"def act(view): return [flags.parse_known_args()[0].depth, sys.argv]"}
	bot := pythonBot(t, files...).With(pythonFiles(files...).Files, "--depth", "3", "é")
	if got, _ := transcript(t, bot, terms.ProgramTerms{}, 0, "1"); got != `[3,["bot.py","--depth","3","\u00e9"]]` {
		t.Errorf("got %s", got)
	}
}

func TestUnrulyPythonHarmsOnlyItsSeat(t *testing.T) {
	bot := pythonFile(t, "unruly.py")
	given := terms.ProgramTerms{TurnFuel: 100 * terms.FuelPerMS, MemoryBytes: 40 << 20, MaxLogBytes: 4000}
	for views, want := range map[string]struct{ turns, log string }{
		"spin,turn,turn,turn":    {`!fuel,!fuel,2,3`, "ran out of fuel at bot.py:"},
		"stubborn,turn,turn":     {`!fuel,!fuel,!fuel`, "in spin, called from bot.py:"},
		"think 150,kept,turn":    {`!fuel,1,3`, "in think"},
		"think 250,0,kept":       {`!fuel,!fuel,0`, "\nOutOfFuel: act was stopped"},
		"sleep 5,sleep 150,turn": {`"rested",!fuel,3`, ""},
		"sleep 999999999,turn":   {`!fuel,!fuel`, ""},
		"take 39,take 60,turn":   {`39,!exception,3`, "MemoryError"},
		"eat,eat,free,take 8":    {`!exception,!exception,"freed",8`, "hoard.append(bytes(3000))"},
		"flood,turn":             {`"flooded",2`, "is left out"},
		"flood,read,flood":       {`"flooded",!exception,"flooded"`, "cannot read input"},
		"shout,turn":             {`!action_size,2`, ""},
		"raw,turn":               {`!extra_output,2`, ""},
		"leave 3,turn":           {`!exit,!exit`, "sys.exit(status)"},
		"leave 0,turn":           {`!exit,!exit`, "SystemExit: 0"},
		"abort,turn":             {`!trap,!trap`, ""},
		"close,recurse,turn":     {`"closed",!exception,3`, "RecursionError"},
		"interrupt,turn":         {`!exception,2`, "KeyboardInterrupt"},
		"unprintable,turn":       {`!exception,2`, "Odd"},
		"read,turn":              {`!exception,2`, "cannot read input"},
		"host,write,turn":        {`[false,false,false,false,["bot.py"]],!exception,3`, "notes.txt"},
		"connect,turn":           {`!exception,2`, "OSError"},
		"thread,turn":            {`!exception,2`, "can't start new thread"},
		"fork,turn":              {`!exception,2`, "does not support processes"},
		"throw,throw,turn":       {`!exception,!exception,3`, "MemoryError"},
	} {
		t.Run(views, func(t *testing.T) {
			asked := quoted(strings.Split(views, ",")...)
			got, fuel := converse(t, bot, given, asked...)
			_, log := transcript(t, bot, given, 0, asked...)
			if strings.Join(got, ",") != want.turns || !strings.Contains(log, want.log) {
				t.Errorf("got %s and the log\n%s\nwant %s and %q", got, log, want.turns, want.log)
			}
			if again, fuelAgain := converse(t, bot, given, asked...); !slices.Equal(got, again) || !slices.Equal(fuel, fuelAgain) {
				t.Errorf("one run gave %q for %d fuel and another %q for %d", got, fuel, again, fuelAgain)
			}
		})
	}

	t.Run("time_left spares the bank", func(t *testing.T) {
		given := terms.ProgramTerms{TurnFuel: 5 * terms.FuelPerMS, BankFuel: 70 * terms.FuelPerMS}
		if got, _ := transcript(t, bot, given, 0, quoted("prudent", "prudent")...); got != "[70,true]\n[70,true]" {
			t.Errorf("got %s", got)
		}
	})
}

func TestPythonSeatsDrawTheirOwnNumbers(t *testing.T) {
	bot := pythonFile(t, "unruly.py")
	ask := func(view string, seed uint64, seat int) []string {
		got, _ := transcript(t, bot, terms.ProgramTerms{Seed: seed}, seat, strconv.Quote(view))
		return strings.Split(got, ",")
	}
	first := ask("dice", 1, 0)
	if again := ask("dice", 1, 0); len(first) != 4 || !slices.Equal(first, again) {
		t.Errorf("one seat drew %s and then %s", first, again)
	}
	for _, other := range [][]string{ask("dice", 1, 1), ask("dice", 2, 0)} {
		if slices.ContainsFunc(other, func(number string) bool { return slices.Contains(first, number) }) {
			t.Errorf("two seats drew %s and %s", first, other)
		}
	}
	if a, b := ask("fixed", 1, 0), ask("fixed", 2, 1); len(a) != 8 || !slices.Equal(a, b) {
		t.Errorf("hashes, the clock and addresses were %s and %s", a, b)
	}
}

func TestPythonRecursion(t *testing.T) {
	bot := pythonFile(t, "deep.py")
	given := terms.ProgramTerms{TurnFuel: 10_000 * terms.FuelPerMS}
	ways := quoted("plain", "cached", "mapped", "generated", "keyed", "Built", "shown", "vectorised")
	for limit, least := range map[string]int{"1000": 990, "100000": 1000} {
		got, _ := converse(t, bot, given, append([]string{limit}, ways...)...)
		for i, way := range ways {
			if depth, _ := strconv.Atoi(got[1+i]); depth < least || depth > must(strconv.Atoi(limit)) {
				t.Errorf("under a limit of %s, %s gave %s", limit, way, got[1+i])
			}
		}
	}
	got, _ := converse(t, bot, given, quoted("freed", "printed", "compared", "dumped", "parsed", "evaluated", "pickled", "copied")...)
	if want := `["done" 0 0 0 0 0 0 0]`; fmt.Sprint(got) != want {
		t.Errorf("deeply nested values gave %s, want %s", got, want)
	}
	for _, way := range quoted("chained", "hashed") {
		if got, _ := transcript(t, bot, given, 0, way); got != "trap: the program ran out of stack" {
			t.Errorf("%s gave %s", way, got)
		}
	}
}

// Stored matches must replay with the same fuel. So once a release has these figures, a change to the
// glue, to the adapting of the build or to the meter that moves them needs a new version of the semantics.
func TestPythonFuelIsPinned(t *testing.T) {
	bot := pythonBot(t, "bot.py", "import difflib, numpy\ndef act(view):\n    return numpy.arange(view).sum() + len({str(n) for n in range(view)}) // view")
	process := must(bot.Start(t.Context(), terms.Terms{}, 0, nil))
	defer process.Close()
	got := []int64{process.Fuel()}
	for _, view := range []string{"1000", "0"} {
		_, fuel, _ := process.Ask(t.Context(), []byte(view))
		got = append(got, fuel)
	}
	if want := []int64{24112138, 5012542, 5744146}; !slices.Equal(got, want) {
		t.Errorf("the start, a turn and an exception took %#v fuel, want %v", got, want)
	}
}
