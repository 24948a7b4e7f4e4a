package sequence

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stele-mt/stele/internal/testkit/check"
)

// slowOperations names the operations of a pair.
func slowOperations(p *Pair, split bool) (names []string) {
	linked := func(at int) bool { return slices.ContainsFunc(p.Links, func(l Link) bool { return l.Source == at }) }
	between := func(from, to int) (n int) {
		for at := from; at < to; at++ {
			if linked(at) {
				n++
			}
		}
		return n
	}
	skipped, last := map[int]bool{}, -1
	skip := func() {
		for at := last + 1; at < len(p.Source) && !linked(at) && !skipped[at]; at++ {
			names, skipped[at] = append(names, fmt.Sprint("skip ", p.Source[at])), true
		}
	}
	skip()
	for t, unit := range p.Target {
		name, first := "read", true
		for _, link := range p.Links {
			if link.Target != t {
				continue
			}
			if distance := between(last+1, link.Source) - between(link.Source, last); first && distance != 0 {
				names = append(names, fmt.Sprint("jump ", SizeClass(distance)))
			} else if first && link.Source == last {
				name = "reread"
			}
			name, last, first = fmt.Sprint(name, " ", p.Source[link.Source]), link.Source, false
		}
		if split {
			names = append(names, name, fmt.Sprint("write ", unit))
		} else {
			names = append(names, fmt.Sprint(name, " write ", unit))
		}
		skip()
	}
	return names
}

func TestTheOperationsOfAVerbThatMoves(t *testing.T) {
	p := &Pair{Source: []Unit{1, 2, 3, 4}, Target: []Unit{5, 6, 7, 8}, Links: []Link{{0, 0}, {2, 3}, {3, 1}, {3, 2}}}
	want := "read 1 write 5, skip 2, jump 1, read 4 write 6, reread 4 write 7, jump -1, read 3 write 8"
	if got := strings.Join(slowOperations(p, false), ", "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestOperationsHaveOneKeyForEachName(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	units := func() (units []Unit) {
		for range r.IntN(14) {
			units = append(units, Unit(r.IntN(4)))
		}
		return units
	}
	for _, split := range []bool{false, true} {
		speller, keys, names := Operations{Split: split}, map[string]uint64{}, map[uint64]string{}
		for range 500 {
			p := &Pair{Source: units(), Target: units()}
			for cell := range len(p.Source) * len(p.Target) {
				if r.IntN(len(p.Target)) == 0 {
					p.Links = append(p.Links, Link{cell / len(p.Target), cell % len(p.Target)})
				}
			}
			tokens, want := speller.Append(nil, p), slowOperations(p, split)
			if len(tokens) != len(want) {
				t.Fatalf("%+v has %d tokens, want %q", p, len(tokens), want)
			}
			for i, token := range tokens {
				part := SourcePart
				if strings.Contains(want[i], "write") {
					part = TargetPart
				} else if strings.HasPrefix(want[i], "jump") {
					part = JumpPart
				}
				if _, known := keys[want[i]]; !known && names[token.Key] == "" {
					keys[want[i]], names[token.Key] = token.Key, want[i]
				}
				if keys[want[i]] != token.Key || names[token.Key] != want[i] || token.Part != part {
					t.Fatalf("%+v: token %d is %q of part %d, want %q", p, i, names[token.Key], token.Part, want[i])
				}
			}
		}
	}
}

// Stored models hold these keys, so a change in the hashing needs a new format.
func TestKeysStayTheSame(t *testing.T) {
	p := &Pair{Source: []Unit{UnitOf("a", nil), 2, 3}, Target: []Unit{4, 5, 6}, Links: []Link{{0, 1}, {0, 2}, {2, 0}}}
	var sum uint64
	for _, split := range []bool{false, true} {
		for _, token := range (&Operations{Split: split}).Append(nil, p) {
			sum += token.Key
		}
	}
	if sum != 0x9a5ba3ea9b8c36f9 {
		t.Errorf("the keys add up to %#x", sum)
	}
}

func TestClassesReadBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "classes")
	file := check.Must(os.Create(path))
	check.OK(t, WriteClasses(file, []string{"a", "b", "ü"}, []int32{3, 0, 199}, 300))
	check.OK(t, file.Close())
	classes := check.Must(OpenClasses(path))
	for word, want := range map[string]int32{"a": 3, "b": 0, "ü": 199, "c": 300, "": 300} {
		if got := classes.Of(word); got != want {
			t.Errorf("%q has class %d, want %d", word, got, want)
		}
	}
	check.OK(t, classes.Err())
	check.OK(t, classes.Close())
}
